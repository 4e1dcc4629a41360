import pytest
import rigs


def test_an_export_keeps_a_file_that_is_not_its_own(graph):
    path = graph.path.with_name("hero.glb")
    path.write_bytes(b"art")
    graph.supply(graph.add("glide", "Import"), rigs.glide())
    graph.add("out", "Export", clip="glide", path="hero.glb")
    (warning,) = graph.run().warnings
    assert warning.endswith("hero.kept-1.glb")
    graph.set("out", "fps", 60)
    assert graph.run().warnings == []
    assert path.with_name("hero.kept-1.glb").read_bytes() == b"art"
    assert len(list(path.parent.iterdir())) == 2


@pytest.mark.skipif("sys.platform == 'win32'")
def test_a_tilde_is_the_home_folder(engine, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    graph = engine.new("~/shot.toml")
    graph.supply(graph.add("glide", "Import"), rigs.glide())
    graph.add("out", "Export", clip="glide", path="~/out/shot.glb")
    graph.run()
    graph.save()
    assert (tmp_path / "home/out/shot.glb").is_file()
    assert engine.open("~/shot.toml").path == tmp_path / "home/shot.toml"
    assert [path.name for path in tmp_path.iterdir()] == ["home"]

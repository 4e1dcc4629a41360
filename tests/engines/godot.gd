# Plays the pack as Godot has imported it. The snippet of docs/games.md is added at the end.
extends SceneTree

const FPS = 30.0


func _init():
	var scene = load("res://out/third_person.glb").instance()
	root.add_child(scene)
	var player = scene.find_node("AnimationPlayer")
	var skeleton = scene.find_node("Skeleton")
	add_events(player, "res://out/third_person.glb")

	var found = {}
	for name in player.get_animation_list():
		var animation = player.get_animation(name)
		var loops = animation.loop
		# Or the last frame would wrap round to the first.
		animation.loop = false
		var track = animation.get_track_count() - 1
		var footsteps = []
		for key in animation.track_get_key_count(track):
			footsteps.append(animation.method_track_get_params(track, key)[0].trim_suffix("_foot"))
		var last = int(round(animation.length * FPS))
		var poses = []
		player.play(name)
		for frame in [0, last / 2, last]:
			player.seek(frame / FPS, true)
			var pose = {}
			for bone in skeleton.get_bone_count():
				var at = skeleton.get_bone_global_pose(bone).origin
				pose[skeleton.get_bone_name(bone)] = [at.x, at.y, at.z]
			poses.append(pose)
		found[name] = {"loops": loops, "poses": poses, "footsteps": footsteps}
	var file = File.new()
	file.open("res://found.json", File.WRITE)
	file.store_string(to_json(found))
	file.close()
	quit()

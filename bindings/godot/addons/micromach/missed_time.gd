extends RefCounted
## Measures the time that Godot leaves out of [code]delta[/code].
##
## Godot cuts a frame off at its most physics steps, which is 0.13 s by default. And its own timer
## may stand still while the device sleeps, so only the wall clock tells of that.

## The wall clock gets corrected, so it counts only where it is this many seconds ahead.
const SHORTEST_SLEEP: float = 1.0

var _last: Reading
## A stall early in a frame is seen here one frame before Godot cuts it off.
var _last_gap: float = 0.0


class Reading:
	var frame: int = Engine.get_process_frames()
	var physics_frame: int = Engine.get_physics_frames()
	var timer: float = Time.get_ticks_usec() / 1e6
	var scale: float = Engine.time_scale
	var wall: float


## The time until the next measurement will not count.
func interrupt() -> void:
	_last = null


## The seconds of game time since the last frame that are not in its [param delta]. They are
## below 0 if that holds time which the last frame has counted.
func measure(delta: float, wall: float) -> float:
	var then: Reading = _last
	var now: Reading = Reading.new()
	now.wall = wall
	_last = now
	# A node that has sat out a frame was not meant to run.
	if then == null or now.frame != then.frame + 1:
		_last_gap = 0.0
		return 0.0
	var scale: float = minf(then.scale, now.scale)
	var awake: float = now.timer - then.timer
	var asleep: float = now.wall - then.wall - awake
	var missed: float = asleep * scale if asleep > SHORTEST_SLEEP else 0.0
	var gap: float = awake * scale - delta
	# With `--fixed-fps` or in a recording, frames are slow and yet none is cut off.
	if now.physics_frame - then.physics_frame >= Engine.max_physics_steps_per_frame:
		missed += maxf(gap + _last_gap, -delta)
		gap = 0.0
	_last_gap = gap
	return missed

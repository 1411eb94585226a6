extends PathFollow2D
## Shows the instance of `creeps` that it is attached to: its place on the road and its health.

const Names := preload("names.gd")

const BAR: Rect2 = Rect2(-16, -24, 32, 5)

var _economy: MicromachEconomy


func _init(economy: MicromachEconomy) -> void:
	_economy = economy
	rotates = false
	loop = false


func _ready() -> void:
	progress_ratio = _share_walked()


func _process(delta: float) -> void:
	# The model moves in steps, and the picture glides after it.
	progress_ratio = lerpf(progress_ratio, _share_walked(), minf(10.0 * delta, 1.0))
	queue_redraw()


func _draw() -> void:
	if _instance() == 0:
		return
	var health: float = _value(Names.CREEPS_HEALTH) / maxf(_value(Names.CREEPS_FULL_HEALTH), 1.0)
	draw_circle(Vector2.ZERO, 13.0, Color("c8452f"))
	draw_circle(Vector2(-4, -3), 2.5, Color.WHITE)
	draw_circle(Vector2(5, -3), 2.5, Color.WHITE)
	draw_rect(BAR, Color("1b1b1b"))
	draw_rect(Rect2(BAR.position, BAR.size * Vector2(health, 1.0)), Color("9be564"))


func _share_walked() -> float:
	return _value(Names.CREEPS_PROGRESS) / _economy.get_capacity(Names.CREEPS_PROGRESS, _instance())


func _value(path: String) -> float:
	return _economy.get_real(path, _instance())


func _instance() -> int:
	return _economy.get_attached_instance(self)

extends PathFollow2D
## Shows one instance of `creeps`: its place on the road and its health.

const BAR: Rect2 = Rect2(-16, -24, 32, 5)

var _economy: MicromachEconomy
var _instance: int


func _init(economy: MicromachEconomy, instance: int) -> void:
	_economy = economy
	_instance = instance
	rotates = false
	loop = false


func _ready() -> void:
	progress_ratio = _share_walked()


func _process(delta: float) -> void:
	# The model moves ten times a second, and the picture glides after it.
	progress_ratio = lerpf(progress_ratio, _share_walked(), minf(10.0 * delta, 1.0))
	queue_redraw()


func _draw() -> void:
	if not _economy.has_instance(_instance):
		return
	var health: float = _value("creeps.health") / maxf(_value("creeps.fullHealth"), 1.0)
	draw_circle(Vector2.ZERO, 13.0, Color("c8452f"))
	draw_circle(Vector2(-4, -3), 2.5, Color.WHITE)
	draw_circle(Vector2(5, -3), 2.5, Color.WHITE)
	draw_rect(BAR, Color("1b1b1b"))
	draw_rect(Rect2(BAR.position, BAR.size * Vector2(health, 1.0)), Color("9be564"))


func _share_walked() -> float:
	return _value("creeps.progress") / _economy.get_capacity("creeps.progress", _instance)


func _value(path: String) -> float:
	return _economy.get_real(path, _instance)

# Written by `micromach export names`. Do not edit it: export it again.
# gdlint: disable=constant-name,max-file-lines,max-line-length
class_name MicromachDemoNames
extends RefCounted
## The paths of a model.

## The family [code]buy[/code].
@warning_ignore("shadowed_global_identifier") const BUY: String = "buy"

## The action [code]buy.farm[/code].
const BUY_FARM: String = "buy.farm"

## The action [code]buy.market[/code].
const BUY_MARKET: String = "buy.market"

## The action [code]buy.mint[/code].
const BUY_MINT: String = "buy.mint"

## The converter [code]buyTower[/code].
const BUY_TOWER: String = "buyTower"

## The pool [code]countdown[/code].
@warning_ignore("shadowed_global_identifier") const COUNTDOWN: String = "countdown"

## The instance pool [code]creeps[/code].
@warning_ignore("shadowed_global_identifier") const CREEPS: String = "creeps"

## The converter [code]creeps.die[/code].
const CREEPS_DIE: String = "creeps.die"

## The drain [code]creeps.escape[/code].
const CREEPS_ESCAPE: String = "creeps.escape"

## The pool [code]creeps.fullHealth[/code].
const CREEPS_FULL_HEALTH: String = "creeps.fullHealth"

## The pool [code]creeps.health[/code].
const CREEPS_HEALTH: String = "creeps.health"

## The pool [code]creeps.progress[/code].
const CREEPS_PROGRESS: String = "creeps.progress"

## The pool [code]creeps.self[/code].
const CREEPS_SELF: String = "creeps.self"

## The source [code]creeps.walk[/code].
const CREEPS_WALK: String = "creeps.walk"

## The pool [code]gold[/code].
@warning_ignore("shadowed_global_identifier") const GOLD: String = "gold"

## The let [code]lastWave[/code].
const LAST_WAVE: String = "lastWave"

## The pool [code]lives[/code].
@warning_ignore("shadowed_global_identifier") const LIVES: String = "lives"

## The end [code]lost[/code].
@warning_ignore("shadowed_global_identifier") const LOST: String = "lost"

## The converter [code]nextWave[/code].
const NEXT_WAVE: String = "nextWave"

## The family [code]owned[/code].
@warning_ignore("shadowed_global_identifier") const OWNED: String = "owned"

## The pool [code]owned.farm[/code].
const OWNED_FARM: String = "owned.farm"

## The pool [code]owned.market[/code].
const OWNED_MARKET: String = "owned.market"

## The pool [code]owned.mint[/code].
const OWNED_MINT: String = "owned.mint"

## The let [code]range[/code].
@warning_ignore("shadowed_global_identifier") const RANGE: String = "range"

## The drain [code]reload[/code].
@warning_ignore("shadowed_global_identifier") const RELOAD: String = "reload"

## The family [code]rent[/code].
@warning_ignore("shadowed_global_identifier") const RENT: String = "rent"

## The source [code]rent.farm[/code].
const RENT_FARM: String = "rent.farm"

## The source [code]rent.market[/code].
const RENT_MARKET: String = "rent.market"

## The source [code]rent.mint[/code].
const RENT_MINT: String = "rent.mint"

## The let [code]roadIsClear[/code].
const ROAD_IS_CLEAR: String = "roadIsClear"

## The let [code]second[/code].
@warning_ignore("shadowed_global_identifier") const SECOND: String = "second"

## The drain [code]tick[/code].
@warning_ignore("shadowed_global_identifier") const TICK: String = "tick"

## The let [code]towerPrice[/code].
const TOWER_PRICE: String = "towerPrice"

## The instance pool [code]towers[/code].
@warning_ignore("shadowed_global_identifier") const TOWERS: String = "towers"

## The let [code]towers.damage[/code].
const TOWERS_DAMAGE: String = "towers.damage"

## The pool [code]towers.level[/code].
const TOWERS_LEVEL: String = "towers.level"

## The let [code]towers.refund[/code].
const TOWERS_REFUND: String = "towers.refund"

## The pool [code]towers.self[/code].
const TOWERS_SELF: String = "towers.self"

## The converter [code]towers.sell[/code].
const TOWERS_SELL: String = "towers.sell"

## The converter [code]towers.upgrade[/code].
const TOWERS_UPGRADE: String = "towers.upgrade"

## The let [code]towers.upgradePrice[/code].
const TOWERS_UPGRADE_PRICE: String = "towers.upgradePrice"

## The pool [code]volley[/code].
@warning_ignore("shadowed_global_identifier") const VOLLEY: String = "volley"

## The pool [code]waiting[/code].
@warning_ignore("shadowed_global_identifier") const WAITING: String = "waiting"

## The pool [code]wave[/code].
@warning_ignore("shadowed_global_identifier") const WAVE: String = "wave"

## The end [code]won[/code].
@warning_ignore("shadowed_global_identifier") const WON: String = "won"

// `moved` is still a name, of a node, a definition or a label.
auto source moved  pool coins  moved --> coins  moved: moved -2-> coins
moved { pool inner }  moved thing

moved gold to money  moved money to coins
moved dig to moved
moved old to shed.box  moved shed to thing
moved farm to ranch.plot  Ranch ranch  Ranch { moved plot to field  pool field }
moved towers.skill to towers.xp  pool towers of Tower  Tower { pool xp }

// A later section may say a move again, or delete what it leads to.
pool gems was jewels  pool relics was bones
modify
pool gems was jewels at 5
delete relics

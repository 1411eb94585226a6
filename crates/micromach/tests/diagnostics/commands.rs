//! What the commands are written out to, seen by running them.

use micromach::{Node, Reason, World};

use crate::{start, values};

/// Fires an action, and tells why it was refused.
fn fire(world: &mut World, action: &str) -> Option<Reason> {
    let refusal = world.can_fire(Node::from_path(action)).unwrap();
    world.fire(Node::from_path(action), 1).unwrap();
    refusal.map(|refusal| refusal.reason)
}

#[test]
fn a_choice_picks_the_member_of_a_family() {
    let mut world = start(
        "choice job of items at iron_bar  pool seen
        for i in items { pool stock[i] at 10  Shop shop[i]  action bonus[i] { source -i.price-> seen } }
        for i in items { for j in items { pool grid[i][j] } }
        Shop { out pool owned at 1  inout pool sold }
        user action make {
          stock[job.input] -50%-> stock[job]
          source -stock[job]-> grid[job.input][job]
          source -3-> shop[job].sold
          do bonus[job]
        }
        user action clear { reset stock[job], shop[job] }
        user action back { set job = job.input }
        user action look { set seen = stock[job.input] }",
    );
    let paths = "stock.ore stock.iron_bar grid.ore.iron_bar shop.iron_bar.sold seen";
    assert_eq!((fire(&mut world, "make"), values(&world, paths)), (None, vec![5.0, 15.0, 15.0, 3.0, 5.0]));
    assert_eq!((fire(&mut world, "clear"), values(&world, paths)), (None, vec![5.0, 10.0, 15.0, 0.0, 5.0]));
    assert_eq!((fire(&mut world, "back"), values(&world, "job")), (None, vec![0.0]));
    for action in ["make", "look", "back"] {
        assert!(fire(&mut world, action).is_some(), "{action}");
    }
}

#[test]
fn a_name_lasts_for_its_block_and_no_function_sees_it() {
    let mut world = start(
        "pool x at 100  pool a  pool b  pool c  let plus(n) = n + x
        user action go {
          for i in 1..2 { let x = i  source -plus(x)-> a }
          source -x-> b
          paid: any x -500-> drain
          let paid = paid + 0.5
          source -2 * paid-> c
        }",
    );
    assert_eq!((fire(&mut world, "go"), values(&world, "a b c x")), (None, vec![203.0, 100.0, 201.0, 0.0]));
}

#[test]
fn a_constant_test_drops_the_other_block_unread() {
    let mut world = start(
        "D(ref is_on) { out pool p  user action go { if is_on { source --> missing } else { source -2-> p } } }
        D d(false)  pool q
        user action go { for i in items { if i.input { source -items[i.input].price-> q } else if 0 { do gone } } }",
    );
    assert_eq!([fire(&mut world, "d.go"), fire(&mut world, "go")], [None, None]);
    assert_eq!(values(&world, "d.p q"), [2.0, 7.0]);
}

#[test]
fn a_named_instance_is_read_in_its_own_row() {
    let mut world = start(
        "Buff { inout pool power at 2 }
        Unit(ref peers, ref seen) {
          inout pool hp  inout pool buffs of Buff at 2
          out action look { pick p in peers by -p.hp { source -sum(p.buffs.power * hp + p.hp)-> seen } }
        }
        pool units of Unit(units, seen)  pool others of Unit(others, seen) at 1  pool seen
        action take(u in units) { remove u }
        user action go { new a in units  new b in units  set a.hp = 3  set b.hp = 50  do a.look }
        user action stray { for other in others { do take(other) } }
        user action late { pick u in units { remove u  let n = u.hp } }",
    );
    assert_eq!((fire(&mut world, "go"), values(&world, "seen")), (None, vec![112.0]));
    assert_eq!(fire(&mut world, "stray"), Some(Reason::BadArgument));
    assert!(fire(&mut world, "late").is_some());
    assert_eq!(values(&world, "units others"), [2.0, 1.0]);
}

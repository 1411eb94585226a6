//! The workbench's server. Its page is tested in a browser, in `web/tests`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use serde_json::{Value, json};

use crate::support::{Folder, command};

const FORGE: &str = "auto source mine  pool gold  mine -1..9-> gold
    user instant converter smith  pool swords  gold -5-> smith  smith --> swords
    Tower { pool level  user source raise  raise --> level }  pool towers of Tower at 1
    Creep { pool health }  pool creeps of Creep";

pub struct Server {
    child: Child,
    host: String,
}

impl Server {
    pub fn start(folder: &Folder, arguments: &str) -> Self {
        Self::of(command(folder.path(), &format!("play {arguments} --port 0")).spawn().unwrap())
    }

    pub fn of(mut child: Child) -> Self {
        let mut address = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut address).unwrap();
        let server = Self {
            child,
            host: address.trim_start_matches("http://").trim_end_matches(['/', '\r', '\n']).into(),
        };
        assert!(server.host.starts_with("127.0.0.1:"), "{address}");
        server
    }

    /// The whole response. The headers are lines, in which `HOST` stands for the server's address.
    pub fn ask(&self, request: &str, headers: &str, body: &str) -> String {
        let headers = headers.replace("HOST", &self.host).replace('\n', "\r\n");
        let (mut stream, mut response) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let length = body.len();
        let text = format!(
            "{request} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}"
        );
        stream.write_all(text.as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    pub fn status(&self, request: &str, headers: &str, body: &str) -> u16 {
        self.ask(request, headers, body)["HTTP/1.1 ".len()..][..3].parse().unwrap()
    }

    pub fn obey(&self, command: Value) -> Value {
        let body = json!({"command": command}).to_string();
        let response = self.ask("POST /command", "Host: HOST\nContent-Type: application/json", &body);
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

fn forge() -> Folder {
    Folder::with(&[("forge.mm", FORGE)])
}

#[test]
fn it_plays_as_run_does_with_the_same_seed() {
    let folder = forge();
    let server = Server::start(&folder, "forge.mm --seed 5");
    for _ in 0..40 {
        server.obey(json!({"do": "forward", "count": 1}));
    }
    for step in [40, 0, 17, 32, 31] {
        let run =
            folder.micromach(&format!("run forge.mm --seed 5 --steps {step} --final --format json")).json();
        let view = server.obey(json!({"do": "goTo", "moment": step}));
        assert_eq!(view["values"][0], run["values"]["gold"].to_string(), "step {step}");
    }
}

#[test]
fn a_step_that_was_passed_at_speed_shows_what_moved_when_it_is_visited() {
    let model = "auto source mine  pool gold  mine -1..9-> gold
        auto source clock  pool time  clock --> time  auto source odd  pool junk  odd -1 / (time - 16)-> junk";
    let folder = Folder::with(&[("m.mm", model)]);
    let (slow, fast) = (Server::start(&folder, "m.mm"), Server::start(&folder, "m.mm"));
    let seen: Vec<_> = (0..20).map(|_| slow.obey(json!({"do": "forward", "count": 1}))).collect();
    while fast.obey(json!({"do": "forward", "count": 20}))["step"].as_u64() < Some(20) {}
    let mut gold = 0.0;
    for (step, seen) in (1..).zip(seen) {
        let activity = &fast.obey(json!({"do": "goTo", "moment": step}))["activity"];
        assert_eq!(activity, &seen["activity"], "step {step}");
        assert_eq!(activity["faults"] != json!([]), step == 17, "step {step}");
        gold += activity["flows"][0][1].as_f64().unwrap();
        assert_eq!(seen["values"][0], gold.to_string());
    }
}

#[test]
fn a_full_shelf_drops_its_oldest_play_and_never_the_one_just_left() {
    let folder = Folder::with(&[("m.mm", "pool gold")]);
    let server = Server::start(&folder, "m.mm");
    let set_and_leave = |gold: u32| {
        server.obey(json!({"do": "set", "path": "gold", "amount": gold.to_string()}));
        server.obey(json!({"do": "restart", "seed": "0"}))["earlierPlays"].as_array().unwrap().len()
    };
    assert!((1..=101).all(|gold| set_and_leave(gold) == gold.min(100) as usize));
    for gold in [500, 600] {
        server.obey(json!({"do": "openTrace", "name": "t.mmt", "text": "step"}));
        assert_eq!(set_and_leave(gold), 100);
    }
    for (index, gold) in [(99, "3"), (0, "600"), (1, "101")] {
        assert_eq!(server.obey(json!({"do": "resume", "index": index}))["values"][0], gold);
    }
}

#[test]
fn it_refuses_other_hosts_and_origins() {
    let server = Server::start(&forge(), "forge.mm");
    let step = r#"{"command": {"do": "forward", "count": 1}}"#;
    for (headers, status) in [
        ("Host: game.example", 403),
        ("Host: localhost.game.example", 403),
        ("Host: HOST\nOrigin: http://game.example", 403),
        ("Host: HOST\nOrigin: http://127.0.0.1", 403),
        ("Host: HOST\nOrigin: null", 403),
        ("Host: HOST\nSec-Fetch-Site: same-site", 403),
        ("Host: HOST\nOrigin: http://HOST\nSec-Fetch-Site: same-origin", 200),
        ("Host: localhost:8080\nOrigin: http://localhost:8080", 200),
    ] {
        assert_eq!(server.status("GET /", headers, ""), status, "{headers}");
        let headers = format!("{headers}\nContent-Type: application/json");
        assert_eq!(server.status("POST /command", &headers, step), status, "{headers}");
    }
    assert_eq!(server.status("GET http://game.example/", "Host: HOST", ""), 403);
    assert_eq!(server.status("POST /command", "Host: HOST\nContent-Type: text/plain", step), 415);
    assert_eq!(server.obey(json!({"do": "look"}))["step"], 2);
    let followed_link = "Host: HOST\nSec-Fetch-Site: cross-site\nSec-Fetch-Dest: document";
    assert_eq!(server.status("GET /", followed_link, ""), 200);
}

#[test]
fn it_takes_all_of_a_browsers_cookies_and_names_the_limit_beyond() {
    let server = Server::start(&forge(), "forge.mm");
    let with_cookies = |count: usize| {
        let cookies: Vec<_> = (0..count).map(|number| format!("c{number:03}={}", "é".repeat(2046))).collect();
        format!("Host: HOST\nContent-Type: application/json\nCookie: {}", cookies.join("; "))
    };
    let step = r#"{"command": {"do": "forward", "count": 1}}"#;
    assert_eq!(server.status("GET /", &with_cookies(180), ""), 200);
    assert_eq!(server.status("POST /command", &with_cookies(180), step), 200);
    let refusal = server.ask("POST /command", &with_cookies(256), step);
    assert!(refusal.starts_with("HTTP/1.1 431") && refusal.contains("1 MiB: clear the"), "{refusal}");
    assert_eq!(server.obey(json!({"do": "look"}))["step"], 1);
}

#[test]
fn it_names_the_limit_of_a_command() {
    let server = Server::start(&forge(), "forge.mm");
    let (headers, body) = ("Host: HOST\nContent-Type: application/json", " ".repeat((64 << 20) + 1));
    let chunks = format!("{:x}\r\n{body}\r\n0\r\n\r\n", body.len());
    for refusal in [
        server.ask("POST /command", headers, &body),
        server.ask("POST /command", &format!("{headers}\nTransfer-Encoding: chunked"), &chunks),
    ] {
        assert!(refusal.starts_with("HTTP/1.1 413") && refusal.ends_with("the limit is 64 MiB"), "{refusal}");
    }
}

#[test]
fn it_serves_only_its_own_page() {
    let folder = forge();
    let server = Server::start(&folder, "forge.mm");
    for path in ["/forge.mm", "/page/../forge.mm", "/protocol.d.ts", "/command"] {
        assert_eq!(server.status(&format!("GET {path}"), "Host: HOST", ""), 404, "{path}");
    }
    let page = server.ask("GET /", "Host: HOST", "");
    assert!(
        page.contains("default-src 'none'; script-src 'self';") && page.contains("<!doctype html>"),
        "{page}"
    );
}

#[test]
fn a_bad_command_changes_nothing_and_says_why() {
    let server = Server::start(&forge(), "forge.mm");
    assert_eq!(server.status("POST /command", "Host: HOST\nContent-Type: application/json", "{"), 400);
    for (command, reason) in [
        (json!({"do": "fire", "path": "gold"}), "`gold` is not a `user` node"),
        (json!({"do": "toggle", "path": "towers[9].raise"}), "`towers` has no live instance 9"),
        (json!({"do": "set", "path": "gold", "amount": "1,5"}), "`1,5` is not a number"),
        (json!({"do": "set", "path": "gold", "amount": "1.5"}), "`gold` is no `real pool`"),
        (json!({"do": "restart", "seed": "-1"}), "`-1` may not be so low"),
        (json!({"do": "choose", "index": 0, "revision": 0}), "the alternatives have changed"),
        (json!({"do": "resume"}), "there is no earlier play"),
    ] {
        let view = server.obey(command);
        assert!(view["refusal"].as_str().unwrap().starts_with(reason), "{}", view["refusal"]);
        assert_eq!((&view["history"]["last"], &view["activated"]), (&json!(0), &json!([])));
    }
}

#[test]
fn bad_input_ends_it_at_once() {
    let folder = forge();
    folder.write("broken.mm", "pool a  a --> b");
    folder.micromach("play broken.mm --port 0").exits(2).prints("").says("broken.mm:1:15");
    folder.micromach("play forge.mm forge.svg --port 0").exits(2).says("give it as `--skin forge.svg`");
    folder.micromach("play forge.mm --skin forge.svg --port 0").exits(2).says("there is no such file");
    folder.micromach("play forge.mm --skin forge.mm --port 0").exits(2).says("not an SVG picture");
    let server = Server::start(&folder, "forge.mm");
    let port = server.host.split_once(':').unwrap().1;
    folder.micromach(&format!("play forge.mm --port {port}")).exits(2).says("is in use");
}

#[test]
fn a_skins_mistake_is_placed_and_named() {
    let folder = forge();
    for (element, cause) in [
        (r#"<text data-value="glod"/>"#, "did you mean `gold`?"),
        (r#"<g data-visible="towers.level"/>"#, "sum"),
        (r#"<g data-fire="gold"/>"#, "`gold` is not a `user` node"),
        (r#"<g data-fire="towers.raise"/>"#, "needs a `data-each`"),
        (r#"<g data-each="gold"/>"#, "no instance pool `gold`"),
        (r#"<g data-each="towers" data-x="creeps.health"/>"#, "data-x=\"creeps.health\""),
        (r#"<g data-each="towers"><g data-each="creeps"/></g>"#, "inside another"),
    ] {
        folder.write("skin.svg", format!("<svg>\n{element}</svg>"));
        folder.micromach("play forge.mm --skin skin.svg --port 0").exits(2).says("skin.svg:2:").says(cause);
    }
}

#[test]
fn a_skin_reads_the_top_level_and_each_instance() {
    let folder = forge();
    let skin = r#"<svg><text data-value="towers[1].level"/><text data-value="towers[3].level"/>
        <g data-each="towers" data-x="towers.level / 2" data-y="towers" data-opacity="1" data-fire="towers.raise"/></svg>"#;
    folder.write("skin.svg", skin);
    let server = Server::start(&folder, "forge.mm --skin skin.svg");
    server.obey(json!({"do": "set", "path": "towers", "amount": "2"}));
    let view = server.obey(json!({"do": "fire", "path": "towers[2].raise"}));
    assert_eq!(view["skin"]["top"]["values"], json!({"towers[1].level": "0", "towers[3].level": null}));
    let second = &view["skin"]["instances"]["towers"][1];
    assert_eq!(second["values"], json!({"towers.level / 2": "0.5", "towers": "2", "1": "1"}));
    assert_eq!(second["buttons"]["towers.raise"], json!({"refusal": null, "path": "towers[2].raise"}));
    assert_eq!(view["model"]["warnings"], json!([]));
}

#[test]
fn an_action_is_fired_with_arguments_and_shows_what_it_moved() {
    let model = r#"table moods = "moods.csv"  choice mood of moods  real pool dust at 2.5  pool gems
        user action buy(n in 1..9) { require n < 5 "Too many"  dust -n / 2-> drain  source -n-> gems }"#;
    let folder = Folder::with(&[("m.mm", model), ("moods.csv", "Mood\nGlum\nGlad")]);
    let server = Server::start(&folder, "m.mm");
    assert_eq!(
        server.obey(json!({"do": "fire", "path": "buy(7)"}))["refusal"],
        "`buy(7)` is refused: Too many"
    );
    let view = server.obey(json!({"do": "fire", "path": "buy(3)"}));
    assert_eq!(view["model"]["nodes"][3]["parameters"], json!([{"name": "n", "min": "1", "max": "9"}]));
    assert_eq!(view["values"], json!(["glum", "1", "3"]));
    assert_eq!(view["activity"]["commands"], json!([[1, 3, 1.5], [3, 2, 3.0]]));
    assert_eq!(view["activity"]["active"], json!([3]));
    assert_eq!(
        server.obey(json!({"do": "set", "path": "dust", "amount": "1.5e400"}))["values"][1],
        "1.5e400"
    );
    assert_eq!(server.obey(json!({"do": "back"}))["values"][1], "1");
}

#[test]
fn the_opponent_fires_an_action_with_parameters() {
    let nim = r#"pool heap at 7  pool turn max 1
        user action take(n in 1..3) { source --> turn  heap -n-> drain }
        user action rival(n in 1..3) { turn --> drain  heap -n-> drain }
        end won : heap == 0 && turn == 1 "You took the last"
        end lost : heap == 0 && turn == 0 "It took the last""#;
    let folder = Folder::with(&[("m.mm", nim)]);
    let server = Server::start(&folder, "m.mm --goal won --opponent rival");
    let view = server.obey(json!({"do": "fire", "path": "take(1)"}));
    assert_eq!([&view["deed"], &view["values"]], [&json!("fired rival(2)"), &json!(["4", "0"])]);

    // Where the player could move too, it waits for the Step button.
    let theft = "pool gold at 2  user action mine { source --> gold }
        user action rob(n in 2..2) { gold -n-> drain }";
    folder.write("theft.mm", theft);
    let server = Server::start(&folder, "theft.mm --goal 'gold == 3' --opponent rob");
    assert_eq!(server.obey(json!({"do": "forward", "count": 1}))["deed"], "fired rob(2)");
}

#[test]
fn the_opponent_waits_when_its_luck_refuses_its_firing() {
    let model = "pool gold at 2  user action mine { source --> gold }
        user action rob(n in 2..2) { gold -if(chance(0.000001), n, 9)-> drain }";
    let folder = Folder::with(&[("m.mm", model)]);
    let server = Server::start(&folder, "m.mm --goal 'gold == 3' --opponent rob");
    let view = server.obey(json!({"do": "forward", "count": 1}));
    assert_eq!([&view["step"], &view["refusal"]], [&json!(1), &Value::Null]);
}

#[test]
fn the_drain_of_a_timer_is_not_shown_as_active() {
    let folder = Folder::with(&[("m.mm", "timer fuse at 3")]);
    let view = Server::start(&folder, "m.mm").obey(json!({"do": "forward", "count": 1}));
    assert_eq!([&view["values"], &view["activity"]["active"]], [&json!(["2"]), &json!([])]);
}

#[test]
fn a_skin_shows_the_keys_of_choices() {
    let model = r#"table moods = "moods.csv"  choice sky of moods
        Pet { out choice mood of moods  user action pat { set mood = "glad" } }  pool pets of Pet at 2"#;
    let skin = r#"<svg><text data-value="sky"/><text data-value="pets[2].mood"/>
        <g data-each="pets" data-x="pets.mood.luck"><text data-value="pets.mood"/><text data-value="sky"/></g></svg>"#;
    let folder =
        Folder::with(&[("m.mm", model), ("moods.csv", "Mood,Luck\nGlum,3\nGlad,7"), ("skin.svg", skin)]);
    let view =
        Server::start(&folder, "m.mm --skin skin.svg").obey(json!({"do": "fire", "path": "pets[2].pat"}));
    assert_eq!(view["skin"]["top"]["values"], json!({"sky": "glum", "pets[2].mood": "glad"}));
    let pets = &view["skin"]["instances"]["pets"];
    assert_eq!(pets[0]["values"], json!({"pets.mood.luck": "3", "pets.mood": "glum", "sky": "glum"}));
    assert_eq!(pets[1]["values"], json!({"pets.mood.luck": "7", "pets.mood": "glad", "sky": "glum"}));
    folder.write("skin.svg", r#"<svg><text data-value="pets.mood"/></svg>"#);
    folder.micromach("play m.mm --skin skin.svg --port 0").exits(2).says("each instance");
}

#[test]
fn a_persona_plays_as_in_run_and_is_reloaded_with_the_model() {
    let folder = forge();
    folder
        .write("p.rules", "when now == 4 || now > 4 && chance(0.2) : fire smith max\nactivate towers.raise");
    let server = Server::start(&folder, "forge.mm --seed 5 --player rules:p.rules");
    let views: Vec<_> = (0..40).map(|_| server.obey(json!({"do": "forward", "count": 1}))).collect();
    for step in [40, 0, 17, 32, 31] {
        let flags = format!("--seed 5 --steps {step} --final --format json --player rules:p.rules");
        let (run, view) = (
            folder.micromach(&format!("run forge.mm {flags}")).json(),
            server.obey(json!({"do": "goTo", "moment": step})),
        );
        assert_eq!(
            [&view["values"][0], &view["values"][1]],
            ["gold", "swords"].map(|it| json!(run["values"][it].to_string())).each_ref()
        );
    }
    let swords = views[4]["values"][1].as_str().unwrap();
    assert_eq!(views[4]["deed"], format!("fired smith {swords} times, activated towers[1].raise"));
    assert!(
        views[4]["activity"]["flows"].as_array().unwrap().len()
            > views[3]["activity"]["flows"].as_array().unwrap().len()
    );

    let after_edit = |rules: &str, field: &str| {
        folder.write("p.rules", rules);
        let look = |_| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            Some(server.obey(json!({"do": "look"}))).filter(|view| !view[field].is_null())
        };
        (0..3000).find_map(look).expect("the edit is noticed")
    };
    assert_eq!(after_edit("\nfire smiht", "failure")["failure"]["diagnostics"][0]["line"], 2);
    after_edit("fire towers.raise 2", "report");
    assert_eq!(server.obey(json!({"do": "forward", "count": 1}))["deed"], "fired towers[1].raise 2 times");
    assert_eq!(server.obey(json!({"do": "goTo", "moment": 5}))["values"], views[4]["values"]);
    folder.micromach("play forge.mm --player script:p.rules").exits(2).says("follows no script");
}

#[test]
fn saves_of_comments_change_neither_the_past_nor_the_future_of_a_personas_play() {
    let folder = forge();
    folder.write("p.rules", "when chance(0.3) : fire smith max\nactivate towers.raise");
    let server = Server::start(&folder, "forge.mm --seed 5 --player rules:p.rules");
    let step = || server.obey(json!({"do": "forward", "count": 1}));
    let mut seen = Vec::new();
    for round in 0..3 {
        seen.extend((0..7).map(|_| step()));
        let revision = &seen[seen.len() - 1]["revision"];
        folder.write("forge.mm", format!("// Round {round}.\n{FORGE}"));
        let look = |_| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            server.obey(json!({"do": "look"}))["revision"] != *revision
        };
        assert!((0..3000).any(look), "the edit is noticed");
    }
    server.obey(json!({"do": "goTo", "moment": 0}));
    for first in &seen {
        let again = step();
        for field in ["step", "values", "deed", "activity", "tables"] {
            assert_eq!(again[field], first[field], "step {}", first["step"]);
        }
        assert_eq!([&again["history"]["last"], &again["earlierPlays"]], [&json!(21), &json!([])]);
    }
    let run =
        folder.micromach("run forge.mm --seed 5 --steps 22 --final --format json --player rules:p.rules");
    assert_eq!(step()["values"][0], run.json()["values"]["gold"].to_string());
}

#[test]
fn an_endless_rule_is_told_and_leaves_the_world_as_it_was() {
    let folder = Folder::with(&[
        ("m.mm", "pool clicks  user source click  click --> clicks"),
        ("p.rules", "when now == 0 : fire click 1e9\nwhen now == 1 : fire click max"),
    ]);
    let server = Server::start(&folder, "m.mm --player rules:p.rules");
    let views = [(); 2].map(|()| server.obey(json!({"do": "forward", "count": 1})));
    assert!(views[0]["refusal"].is_null(), "{}", views[0]["refusal"]);
    assert!(views[1]["refusal"].as_str().unwrap().starts_with("p.rules:2:1: before step 2"));
    assert_eq!([&views[1]["step"], &views[1]["values"]], [&json!(1), &views[0]["values"]]);
}

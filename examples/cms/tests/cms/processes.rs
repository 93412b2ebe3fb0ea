//! Starting, stopping, and sharing a database.

use std::thread;

use serde_json::json;

use crate::program::Site;

#[test]
fn two_processes_start_together_and_write_at_once() {
    let site = Site::new();
    let [(_first, first), (_second, second)] = thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(|| site.start(&["--admin-token", "secret"])))
            .map(|up| up.join().unwrap())
    });
    let writer = first.token("secret").grant("writer", &["content.write"]);
    thread::scope(|scope| {
        for (name, process) in [("a", &first), ("b", &first), ("c", &second), ("d", &second)] {
            let writer = writer.at(process);
            scope.spawn(move || {
                (0..10).for_each(|n| assert_eq!(writer.draft(&format!("{name}-{n}"), "").status, 200))
            });
        }
    });
    let admin = second.token("secret");
    assert_eq!(admin.ask("GET /api/audit?limit=1000").json.as_array().unwrap().len(), 2 * (1 + 40));
    assert_eq!(writer.ask("GET /api/pages").json["pages"].as_array().unwrap().len(), 40);
    admin.ask("DELETE /api/tokens/writer");
    assert_eq!(writer.ask("GET /api/pages").status, 401);
}

#[test]
fn a_delete_is_confirmed_at_any_process_with_the_signing_key() {
    let site = Site::new();
    let key = ["--signing-key", "0123456789abcdef0123456789abcdef"];
    let [(_first, admin), (_second, second), (_stranger, stranger)] =
        [&key[..], &key, &[]].map(|a| site.start(a));
    admin.draft("home", "");
    let asked = admin.call("content_page_delete", json!({ "slug": "home" }))["result"].take();
    assert_eq!(
        asked["inputRequests"]["delete"]["params"]["message"],
        r#"Delete the page "Title" (home) for good?"#
    );

    for (process, confirm, status) in [(&stranger, true, 200), (&second, false, 200), (&second, true, 404)] {
        let answer = json!({
            "name": "content_page_delete", "arguments": { "slug": "home" }, "requestState": asked["requestState"],
            "inputResponses": { "delete": { "action": "accept", "content": { "confirm": confirm } } },
        });
        let reply = process.rpc("tools/call", answer);
        assert_eq!(admin.ask("GET /api/pages/home").status, status, "{reply:?}");
    }
}

#[test]
#[cfg(unix)]
fn it_stops_cleanly_with_a_stream_open_and_keeps_its_pages() {
    let site = Site::new();
    let (mut process, admin) = site.start(&[]);
    admin.draft("home", "Kept");
    let stream = admin.listen("cms://design/components");
    let terminate = format!("kill -TERM {}", process.0.id());
    assert!(std::process::Command::new("sh").args(["-c", &terminate]).status().unwrap().success());
    assert!(stream.last().unwrap()["result"].is_object());
    assert!(process.0.wait().unwrap().success());

    let (_process, next) = site.start(&[]);
    assert_eq!(next.ask("GET /api/pages/home").json["body"], "Kept");
    assert_eq!(admin.at(&next).ask("GET /api/pages").status, 401, "the default token is new each time");
}

#[test]
fn a_bad_option_or_database_stops_it_with_the_cause() {
    let site = Site::new();
    let fails = |args: &[&str], cause: &str| {
        let output = site.command(args).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && stderr.contains(cause), "{stderr}");
    };
    fails(&["--admin-token", " "], "the token is empty");
    fails(&["--signing-key", "short"], "at least 32 bytes");
    fails(&["--redis", "localhost"], "write it like redis://");
    fails(&["--calls-per-minute", "0"], "--calls-per-minute");
    rusqlite::Connection::open(site.database()).unwrap().pragma_update(None, "user_version", 99).unwrap();
    fails(&[], "its schema has version 99");
    std::fs::write(site.database(), "These are notes, and no database.").unwrap();
    fails(&[], "not a database");
}

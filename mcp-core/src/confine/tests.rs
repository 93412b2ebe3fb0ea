use fastrand::Rng;
use percent_encoding::percent_decode_str;

use super::ContentRoot;

fn hostile_path(rng: &mut Rng, names: &[&str]) -> String {
    let tricks =
        ["..", "..", ".", "", "%2e%2e", ".%2E", "%252e%252e", "%25252e%25252e", ".. ", "\0", "%00", "%c0%ae"];
    let separators = ["/", "/", "/", "/", "//", "\\", "%2f", "%5C", "%252f", ""];
    let mut path = String::from(if rng.u8(..4) == 0 { "/" } else { "" });
    for _ in 0..rng.u8(1..6) {
        let pool = if rng.u8(..3) == 0 { &tricks[..] } else { names };
        path.extend([*rng.choice(pool).unwrap(), rng.choice(separators).unwrap()]);
    }
    path
}

#[test]
fn paths_resolve_as_people_write_them() {
    let site = ContentRoot::new("/content/site/");
    for path in
        ["news/a b", "./news//a b/", "news\\a b", "news%2Fa%20b", "x/../news/a b", "/content/site/news/a b"]
    {
        assert_eq!(site.resolve(path).as_deref(), Some("/content/site/news/a b"), "{path}");
    }
    assert_eq!(site.resolve("50% off").as_deref(), Some("/content/site/50% off"));
    assert_eq!(site.resolve("").as_deref(), Some("/content/site"));
    assert_eq!(ContentRoot::new("site").resolve("a").as_deref(), Some("site/a"));
    assert_eq!(ContentRoot::new("/").resolve("/a").as_deref(), Some("/a"));
}

#[test]
fn outside_is_not_found() {
    let site = ContentRoot::new("/site");
    for path in [
        "..",
        "../site/a",
        "a/../../b",
        "/etc/passwd",
        "/site-internal/a",
        "/site/../site-internal",
        "..\\a",
        "%2e%2e/a",
        "%252e%252e/a",
        "a%252f..%252f..",
        "a\0.md",
        "a%00",
        "%c0%ae%c0%ae/a",
        "/",
    ] {
        assert_eq!(site.resolve(path), None, "{path}");
    }
    assert_eq!(ContentRoot::new("/tenants/..").resolve("a"), None);
}

#[test]
fn a_document_is_admitted_by_its_stored_path() {
    let site = ContentRoot::new("/site");
    assert_eq!((site.relative("/site/a%20b"), site.relative("/site")), (Some("a%20b"), Some("")));
    for path in ["/site-internal/a", "/site/../a", "/site/a\\..\\..", "/site/a\0", "/Site/a", "/", ""] {
        assert!(!site.contains(path), "{path}");
    }
}

#[test]
fn a_child_is_one_plain_name() {
    let tenants = ContentRoot::new("/tenants");
    assert_eq!(tenants.child("acme"), Some(ContentRoot::new("/tenants/acme")));
    for name in ["", ".", "..", "a/b", "a\\b", "%2e%2e", "a%2fb", "a\0"] {
        assert_eq!(tenants.child(name), None, "{name}");
    }
}

#[test]
fn a_resolved_path_never_leaves_its_root_however_often_it_is_decoded() {
    let site = ContentRoot::new("/content/site");
    let mut rng = Rng::with_seed(3);
    let names = ["content", "site", "site-internal", "content/site", "é"];
    let resolved: Vec<_> =
        (0..20_000).filter_map(|_| site.resolve(&hostile_path(&mut rng, &names))).collect();
    assert!(resolved.len() > 2000, "only {} paths resolved", resolved.len());
    for mut path in resolved {
        for _ in 0..4 {
            let names: Vec<_> = path.split(['/', '\\']).collect();
            assert!(names.starts_with(&["", "content", "site"]), "{path}");
            assert!(!names.contains(&"..") && !path.contains('\0'), "{path}");
            path = percent_decode_str(&path).decode_utf8_lossy().into_owned();
        }
    }
}

#[cfg(unix)]
mod on_disk {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::{Rng, hostile_path};
    use crate::confine::DiskRoot;

    /// `site` holds a page, a link to itself and links to its sibling.
    fn site() -> (tempfile::TempDir, DiskRoot) {
        let top = tempfile::tempdir().unwrap();
        let at = |path: &str| top.path().join(path);
        for (folder, text) in [("site/news", "public"), ("site-internal", "secret")] {
            fs::create_dir_all(at(folder)).unwrap();
            fs::write(at(folder).join("page"), text).unwrap();
        }
        for (target, link) in
            [(".", "here"), ("..", "up"), ("../site-internal/page", "page"), ("loop", "loop")]
        {
            symlink(target, at("site").join(link)).unwrap();
        }
        symlink("site", at("current")).unwrap();
        let root = DiskRoot::new(at("current")).unwrap();
        (top, root)
    }

    #[test]
    fn links_are_followed_only_inside_the_root() {
        let (top, root) = site();
        assert_eq!(root.resolve("here/news/page"), Some(root.path().join("news/page")));
        let absolute = root.path().join("news/page");
        for path in
            ["page", "up/site-internal/page", "up/site/news/page", "loop", "none", absolute.to_str().unwrap()]
        {
            assert_eq!(root.resolve(path), None, "{path}");
        }
        assert!(root.contains(absolute) && !root.contains(top.path().join("site/page")));
    }

    #[test]
    fn a_root_is_a_folder() {
        let (top, root) = site();
        assert!(root.child("news").unwrap().resolve("page").is_some());
        assert_eq!([root.child("up"), root.child("here"), root.child("..")], [None, None, None]);
        let error = DiskRoot::new(top.path().join("site/news/page")).unwrap_err();
        assert!(error.to_string().contains("news/page"), "{error}");
    }

    #[test]
    fn a_resolved_file_never_lies_outside() {
        let (_top, root) = site();
        let mut rng = Rng::with_seed(4);
        let names = ["news", "page", "news/page", "here", "up", "site", "site-internal"];
        let read: Vec<_> = (0..10_000)
            .filter_map(|_| fs::read_to_string(root.resolve(&hostile_path(&mut rng, &names))?).ok())
            .collect();
        assert!(read.len() > 50 && read.iter().all(|text| text == "public"), "{read:?}");
    }
}

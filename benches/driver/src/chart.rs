//! The chart: a bar for each row, as long as Inlay's lead over the fastest peer.

pub struct Bar {
    pub group: &'static str,
    pub name: String,
    pub peer: &'static str,
    pub lead: f64,
    pub target: f64,
}

const LEFT: f64 = 300.0;
const TOP: usize = 64;
const STEP: usize = 17;

/// The scale is logarithmic, from 1x.
fn x(times: f64) -> f64 {
    (LEFT + 100.0 * times.log2()).round()
}

pub fn draw(bars: &[Bar]) -> String {
    let mut marks = String::new();
    let mut y = TOP;
    for group in bars.chunk_by(|a, b| a.group == b.group) {
        y += STEP;
        marks += &text(12.0, y, r#"font-weight="bold""#, group[0].group);
        for Bar { name, peer, lead, target, .. } in group {
            y += STEP;
            let (start, width, top) = (x(*lead).min(LEFT), (x(*lead) - LEFT).abs(), y - 10);
            let colour = if lead < target { "#d9822b" } else { "#2b7bba" };
            marks += &text(LEFT - 8.0, y, r#"text-anchor="end""#, &name.replace('`', ""));
            marks += &format!(
                "<rect x=\"{start}\" y=\"{top}\" width=\"{width}\" height=\"11\" fill=\"{colour}\"/>\n"
            );
            marks +=
                &format!("<path d=\"M{} {}v15\" stroke=\"#222\" stroke-width=\"2\"/>\n", x(*target), top - 2);
            marks += &text(x(lead.max(*target)) + 6.0, y, "", &format!("{lead:.1}x {peer}"));
        }
    }
    let grid = String::from_iter([1.0, 2.0, 4.0, 8.0, 16.0].map(|times| {
        let label = text(x(times), TOP, r#"text-anchor="middle""#, &format!("{times}x"));
        format!("{label}<path d=\"M{} {}V{}\" stroke=\"#ddd\"/>\n", x(times), TOP + 6, y + 6)
    }));
    let title = text(
        12.0,
        22,
        r#"font-size="15" font-weight="bold""#,
        "The fastest peer's CPU time per request, divided by Inlay's",
    );
    let key = text(12.0, 40, "", "A black mark is the row's target, and an orange bar is short of it.");
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 840 {}\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{title}{key}{grid}{marks}</svg>\n",
        y + STEP
    )
}

fn text(x: f64, y: usize, attributes: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x=\"{x}\" y=\"{y}\" {attributes}>{words}</text>\n")
}

//! The report as a web page that needs no other file.

use super::{CaseResult, Pictures, Report, Status};
use html_escape::{encode_double_quoted_attribute, encode_text};

impl Report {
    /// The style sheet of its page.
    pub const STYLE: &str = "
:root { color-scheme: light dark; font-family: system-ui, sans-serif }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
summary { font-size: 1.2rem; font-weight: bold; margin-top: 1rem; cursor: pointer }
li { margin: .25rem 0 }
pre { white-space: pre-wrap; overflow-wrap: anywhere; margin: .25rem 0 .5rem }
figure { display: inline-block; margin: 0 1rem 1rem 0 }
img { width: 16rem; max-height: 32rem; object-fit: contain; image-rendering: pixelated; border: 1px solid gray }
";

    /// A page with the failures first, each with its pictures.
    pub fn html(&self) -> String {
        let adapter = self.adapter.to_string();
        let adapter = encode_text(&adapter);
        let (style, sections) = (Self::STYLE, self.html_sections());
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n<title>Conformance: {adapter}</title>\n\
             <style>{style}</style>\n<h1>{self}</h1>\n<p>{adapter}</p>\n{sections}</html>\n"
        )
    }

    /// The cases by their verdicts, for a page with [`Self::STYLE`].
    pub fn html_sections(&self) -> String {
        let sections = [
            (Status::Failed, "Failed"),
            (Status::DriverBug, "Declared driver bugs"),
            (Status::Skipped, "Skipped"),
            (Status::Passed, "Passed"),
        ];
        sections.into_iter().map(|(status, title)| self.section(status, title)).collect()
    }

    fn section(&self, status: Status, title: &str) -> String {
        let items: Vec<_> = self.cases.iter().filter(|case| case.status == status).map(item).collect();
        if items.is_empty() {
            return String::new();
        }
        let open = if status == Status::Failed { " open" } else { "" };
        format!("<details{open}><summary>{title}: {}</summary><ul>\n{}</ul></details>\n", items.len(), items.concat())
    }
}

fn item(CaseResult { name, message, pictures, .. }: &CaseResult) -> String {
    let mut item = format!("<li><code>{}</code>", encode_text(name));
    if !message.is_empty() {
        item += &format!("<pre>{}</pre>", encode_text(message));
    }
    if let Some(Pictures { expected, actual, difference }) = pictures {
        for (caption, png) in [("Expected", expected), ("Actual", actual), ("Difference", difference)] {
            let png = encode_double_quoted_attribute(png);
            item += &format!(
                "<figure><img alt=\"{caption}\" src=\"data:image/png;base64,{png}\">\
                 <figcaption>{caption}</figcaption></figure>"
            );
        }
    }
    item + "</li>\n"
}

//! Failures that are a driver's fault, or a debug layer's.

use crate::{AdapterSummary, CaseResult, Status, run::Findings};
use anyhow::{Result, ensure};
use serde::Deserialize;
use wildmatch::WildMatch;

/// One way in which cases fail on some adapters because of their driver. In each pattern, `*` stands for any text.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DriverBug {
    backend: String,
    adapter: String,
    driver: String,
    api: Option<String>,
    cases: Vec<String>,
    /// The message of the case's own failure.
    failure: Option<String>,
    /// The ids of a debug layer's reports, or longer parts of them.
    #[serde(default)]
    reports: Vec<String>,
    /// The bug need not show, as where the host decodes a format in the driver's place.
    #[serde(default)]
    may_pass: bool,
    reason: String,
    evidence: String,
}

fn matches(pattern: &str, text: &str) -> bool {
    WildMatch::new_case_insensitive(pattern).matches(text)
}

impl DriverBug {
    /// Reads a JSON list of declarations.
    pub fn parse(json: &str) -> Result<Vec<Self>> {
        let bugs: Vec<Self> = serde_json::from_str(json.trim_start_matches('\u{feff}'))?;
        for bug in &bugs {
            let cases = bug.cases.join(", ");
            let explained = [&bug.reason, &bug.evidence].iter().all(|text| !text.trim().is_empty());
            ensure!(explained, "the driver bug in {cases} needs a reason and evidence");
            let is_specific = bug.failure.iter().chain(&bug.reports).all(|text| text.contains(char::is_alphanumeric));
            ensure!(
                is_specific,
                "the driver bug in {cases} would excuse anything; quote its failure or its report's id"
            );
        }
        Ok(bugs)
    }

    pub(crate) fn built_in() -> Result<Vec<Self>> {
        Self::parse(include_str!("../driver-bugs.json"))
    }

    pub(crate) fn covers(&self, adapter: &AdapterSummary, case: &str) -> bool {
        matches(&self.backend, &adapter.backend)
            && matches(&self.adapter, &adapter.name)
            && matches(&self.driver, &adapter.driver)
            && self.api.as_ref().is_none_or(|api| matches(api, &adapter.api))
            && self.cases.iter().any(|pattern| matches(pattern, case))
    }

    /// One that describes nothing stands for wrong values, and never for a failed call, a crash or a hang.
    fn describes_failure(&self, findings: &Findings) -> bool {
        findings.result.status == Status::Failed
            && match &self.failure {
                Some(failure) => matches(failure, &findings.result.message),
                None => self.reports.is_empty() && findings.has_wrong_values,
            }
    }

    fn describes_report(&self, report: &str) -> bool {
        self.reports.iter().any(|part| matches(&format!("*{part}*"), report))
    }
}

/// The verdict on a case, given the declarations that cover it.
///
/// They excuse it only if they describe all that went wrong. One that describes nothing fails the case, so that a
/// declaration cannot outlive its bug.
pub(crate) fn judge(findings: Findings, bugs: &[&DriverBug]) -> CaseResult {
    let (own, reports) = (&findings.result, &findings.reports);
    let failed = own.status == Status::Failed;
    let (declared, undeclared): (Vec<_>, Vec<_>) =
        reports.iter().partition(|report| bugs.iter().any(|bug| bug.describes_report(report)));
    let is_seen =
        |bug: &DriverBug| bug.describes_failure(&findings) || reports.iter().any(|report| bug.describes_report(report));
    let mut lines = vec![own.message.clone()];
    let shown = undeclared.first().or(declared.first());
    lines.extend(shown.map(|report| format!("debug layer report 1 of {}: {report}", reports.len())));

    let status = if !undeclared.is_empty() || failed && !bugs.iter().any(|bug| bug.describes_failure(&findings)) {
        lines.extend(bugs.iter().map(|bug| format!("This is not what its driver bug describes: {}", bug.reason)));
        Status::Failed
    } else if let Some(stale) = bugs.iter().find(|bug| own.status != Status::Skipped && !bug.may_pass && !is_seen(bug))
    {
        let how = if failed || shown.is_some() { "fails only in another way" } else { "passes" };
        lines.insert(0, format!("it {how}, so remove it from this driver bug: {}", stale.reason));
        Status::Failed
    } else if failed || shown.is_some() {
        lines.splice(
            ..0,
            bugs.iter().filter(|bug| is_seen(bug)).map(|bug| format!("{}\nEvidence: {}", bug.reason, bug.evidence)),
        );
        Status::DriverBug
    } else {
        own.status
    };
    lines.retain(|line| !line.is_empty());
    CaseResult { status, message: lines.join("\n"), ..findings.result }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    const WRONG: &str = "3 of 64 texels are wrong";

    /// The status of a case with this failure, if any, and these reports.
    fn status(declarations: &[Value], failure: Option<&str>, reports: &[&str]) -> Status {
        let complete = |fields: &Value| {
            let mut bug =
                json!({"backend": "*", "adapter": "*", "driver": "*", "cases": ["*"], "reason": "r", "evidence": "e"});
            bug.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
            bug
        };
        let bugs = DriverBug::parse(&Value::from_iter(declarations.iter().map(complete)).to_string()).unwrap();
        let own = if failure.is_some() { Status::Failed } else { Status::Passed };
        let findings = Findings {
            result: CaseResult::new("case", own, failure.unwrap_or_default().into()),
            has_wrong_values: failure.is_some_and(|message| message.ends_with("wrong")),
            reports: reports.iter().map(|&report| report.into()).collect(),
        };
        judge(findings, &Vec::from_iter(&bugs)).status
    }

    #[test]
    fn a_failure_is_excused_only_by_its_own_description() {
        let bug = [json!({"failure": "3 of 64 *"})];
        assert_eq!(status(&bug, Some(WRONG), &[]), Status::DriverBug);
        assert_eq!(status(&bug, Some("64 of 64 texels are wrong"), &[]), Status::Failed);
        assert_eq!(status(&bug, Some("crashed"), &[]), Status::Failed);
        assert_eq!(status(&bug, Some(WRONG), &["VUID-1"]), Status::Failed);
        assert_eq!(status(&bug, None, &[]), Status::Failed);
    }

    #[test]
    fn a_declared_report_hides_neither_another_report_nor_wrong_values() {
        let bug = [json!({"reports": ["VUID-1:"]})];
        assert_eq!(status(&bug, None, &["VUID-1: a", "VUID-1: b"]), Status::DriverBug);
        assert_eq!(status(&bug, None, &["VUID-1: a", "VUID-2: b"]), Status::Failed);
        assert_eq!(status(&bug, Some(WRONG), &["VUID-1: a"]), Status::Failed);
    }

    #[test]
    fn declarations_add_up_and_each_must_still_be_seen() {
        let bugs = [json!({"reports": ["VUID-1:"]}), json!({"failure": WRONG})];
        assert_eq!(status(&bugs, Some(WRONG), &["VUID-1: a"]), Status::DriverBug);
        assert_eq!(status(&bugs, Some(WRONG), &[]), Status::Failed);
        assert_eq!(status(&bugs, None, &["VUID-1: a"]), Status::Failed);
    }

    #[test]
    fn one_that_describes_nothing_excuses_only_wrong_values() {
        let bug = [json!({})];
        assert_eq!(status(&bug, Some(WRONG), &[]), Status::DriverBug);
        assert_eq!(status(&bug, Some("crashed"), &[]), Status::Failed);
        assert_eq!(status(&bug, None, &["VUID-1: a"]), Status::Failed);
    }
}

//! ESLint and TypeScript's checker on the JavaScript of the web backend and of the site.

use std::process::Command;

use anyhow::Result;

use crate::packages;
use crate::process::Run;

const TOOLS: &str = "tools/web/lint";

pub fn check() -> Result<()> {
    if !rhi_testing::on_path("npm") {
        packages::install(&["npm"]);
    }
    packages::require("npm", "to fetch the linters of JavaScript")?;
    Command::new("npm").args(["ci", "--no-audit", "--no-fund", "--ignore-scripts"]).current_dir(TOOLS).run()?;
    let tool = |name| Command::new(format!("{TOOLS}/node_modules/.bin/{name}"));
    tool("tsc").args(["--project", TOOLS]).run()?;
    tool("eslint").args(["--config", &format!("{TOOLS}/eslint.config.js"), "backend-webgpu/js", "tools/web/site"]).run()
}

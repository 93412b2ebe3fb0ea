//! Tools that run as tasks, and one to compare them with.

use std::time::Duration;

use mcp_core::{AskError, McpContext, ToolError, mcp_provider};
use tokio::time::sleep;

use crate::forms::Name;

pub(crate) struct Tasks;

#[mcp_provider]
impl Tasks {
    /// Greet someone, and never as a task.
    #[mcp_tool]
    fn greet(&self, name: &str) -> String {
        format!("Hello, {name}!")
    }

    /// Take some seconds.
    #[mcp_tool(task)]
    async fn slow_compute(
        &self,
        #[mcp_param(max = 600)] seconds: u64,
        #[mcp_param(default = "the job")] label: &str,
    ) -> String {
        sleep(Duration::from_secs(seconds)).await;
        format!("Finished {label} in {seconds} s.")
    }

    /// Fail after a second, with a message for the model.
    #[mcp_tool(task_only)]
    async fn failing_job(&self) -> Result<(), ToolError> {
        sleep(Duration::from_secs(1)).await;
        Err(ToolError::new("This job always fails."))
    }

    /// Panic, which fails the task.
    #[mcp_tool(task)]
    async fn protocol_error_job(&self) {
        panic!("the conformance suite asked for this panic");
    }

    /// Wait for a confirmation. No file is touched.
    #[mcp_tool(task, read_only = true)]
    async fn confirm_delete(&self, filename: &str, context: &McpContext) -> Result<String, AskError> {
        context.confirm("delete", &format!("Delete {filename}?")).await?;
        Ok(format!("Confirmed for {filename}."))
    }

    /// Wait for two answers at once.
    #[mcp_tool(task)]
    async fn multi_input(&self, context: &McpContext) -> Result<String, AskError> {
        let (Name { name }, ()) =
            tokio::try_join!(context.form("name", "What is your name?"), context.confirm("go", "Go ahead?"))?;
        Ok(format!("{name} confirmed."))
    }

    /// Ask for a name, and only then become a task.
    #[mcp_tool(task_only, ask_first)]
    async fn test_tool_with_task(&self, context: &McpContext) -> Result<String, ToolError> {
        let Name { name } = context.form("user_name", "What is your name?").await?;
        context.start_task().await?;
        Ok(self.greet(&name))
    }
}

//! Methods that ask the user or the client something. Each works in every revision that has questions.

#![expect(deprecated, reason = "the suite covers sampling and roots")]

use mcp_core::{AskError, McpContext, Message, mcp_provider};

use crate::forms::{Account, Approval, Choices, Color, Name, Profile, Topic};

pub(crate) struct Questions;

#[mcp_provider]
impl Questions {
    /// Ask the user for a name and an address.
    #[mcp_tool]
    async fn test_elicitation(&self, message: &str, context: &McpContext) -> Result<Account, AskError> {
        context.form("account", message).await
    }

    /// Ask for a form whose fields have defaults.
    #[mcp_tool]
    async fn test_elicitation_sep1034_defaults(&self, context: &McpContext) -> Result<Profile, AskError> {
        context.form("profile", "Check your profile.").await
    }

    /// Ask for a form with each kind of choice.
    #[mcp_tool]
    async fn test_elicitation_sep1330_enums(&self, context: &McpContext) -> Result<Choices, AskError> {
        context.form("choices", "Make your choices.").await
    }

    /// Pass a prompt to the client's model.
    #[mcp_tool]
    async fn test_sampling(&self, prompt: &str, context: &McpContext) -> Result<String, AskError> {
        Ok(format!("LLM response: {}", context.sample("reply", &[Message::user(prompt)], 100).await?))
    }

    /// Fail unless the client can sample.
    #[mcp_tool]
    async fn test_missing_capability(&self, context: &McpContext) -> Result<String, AskError> {
        capital(context).await
    }

    /// Report progress, and then ask for the user's name.
    #[mcp_tool]
    async fn test_streaming_elicitation(&self, context: &McpContext) -> Result<String, AskError> {
        context.progress(1, 2, "About to ask");
        greet(context).await
    }

    /// Greet the user by the name that they give.
    #[mcp_tool]
    async fn test_input_required_result_elicitation(&self, context: &McpContext) -> Result<String, AskError> {
        greet(context).await
    }

    /// Ask the client's model one question.
    #[mcp_tool]
    async fn test_input_required_result_sampling(&self, context: &McpContext) -> Result<String, AskError> {
        capital(context).await
    }

    /// List the client's roots.
    #[mcp_tool]
    async fn test_input_required_result_list_roots(&self, context: &McpContext) -> Result<String, AskError> {
        roots(context).await
    }

    /// Ask for approval, with signed state between the rounds.
    #[mcp_tool]
    async fn test_input_required_result_request_state(
        &self,
        context: &McpContext,
    ) -> Result<String, AskError> {
        let Approval { ok } = context.form("confirm", "Please confirm").await?;
        Ok(format!("state-ok, approved: {ok}"))
    }

    /// Ask for a confirmation, which counts only with the state that was issued for it.
    #[mcp_tool]
    async fn test_input_required_result_tampered_state(&self, context: &McpContext) -> Result<(), AskError> {
        context.confirm("confirm", "Please confirm").await
    }

    /// Ask three questions in one round.
    #[mcp_tool]
    async fn test_input_required_result_multiple_inputs(
        &self,
        context: &McpContext,
    ) -> Result<String, AskError> {
        let (greeting, capital, roots) = tokio::try_join!(greet(context), capital(context), roots(context))?;
        Ok([greeting, capital, roots].join("\n"))
    }

    /// Ask two questions, one after the other.
    #[mcp_tool]
    async fn test_input_required_result_multi_round(&self, context: &McpContext) -> Result<String, AskError> {
        let Name { name } = context.form("step1", "Step 1: What is your name?").await?;
        let Color { color } = context.form("step2", "Step 2: What is your favorite color?").await?;
        Ok(format!("{name} likes {color}."))
    }

    /// Ask the user or, if the client cannot, its model.
    #[mcp_tool]
    async fn test_input_required_result_capabilities(
        &self,
        context: &McpContext,
    ) -> Result<String, AskError> {
        match greet(context).await {
            Err(AskError::Unsupported) => capital(context).await,
            outcome => outcome,
        }
    }

    /// A prompt that asks what it should be about.
    #[mcp_prompt]
    async fn test_input_required_result_prompt(&self, context: &McpContext) -> Result<String, AskError> {
        let topic: Topic = context.form("user_context", "What context should the prompt use?").await?;
        Ok(format!("Tell me about {}.", topic.context))
    }
}

async fn greet(context: &McpContext) -> Result<String, AskError> {
    let Name { name } = context.form("user_name", "What is your name?").await?;
    Ok(format!("Hello, {name}!"))
}

async fn capital(context: &McpContext) -> Result<String, AskError> {
    context.sample("capital_question", &[Message::user("What is the capital of France?")], 100).await
}

async fn roots(context: &McpContext) -> Result<String, AskError> {
    Ok(format!("Roots: {}", context.roots("client_roots").await?.join(", ")))
}

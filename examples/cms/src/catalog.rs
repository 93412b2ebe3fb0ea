//! All that the CMS offers, and the policy over it.

use mcp_core::action::BuiltIn;
use mcp_core::{Server, ServerBuilder};

use crate::audit::AuditLog;
use crate::compatibility::Compatibility;
use crate::database::Database;
use crate::design::Design;
use crate::export::Exporter;
use crate::identity::Tokens;
use crate::pages::Pages;
use crate::scope;

pub(crate) fn server(database: &Database) -> ServerBuilder {
    Server::builder("cms", env!("CARGO_PKG_VERSION"))
        .instructions("A page is drafted, then published. Read cms://system/manifest for what you may do.")
        .provider(BuiltIn::manifest("cms://system/manifest").authenticated())
        .provider(BuiltIn::snapshot("cms://system/snapshot").required_scope(scope::ADMINISTRATION_READ))
        .provider(Compatibility(database.clone()))
        .provider(Pages(database.clone()))
        .provider(Exporter(database.clone()))
        .provider(Design(database.clone()))
        .provider(Tokens(database.clone()))
        .provider(AuditLog(database.clone()))
        .scope_includes(scope::ADMIN, scope::GRANTABLE)
        .scope_includes(scope::CONTENT_PUBLISH, [scope::CONTENT_WRITE])
        .scope_includes(scope::CONTENT_WRITE, [scope::CONTENT_READ])
        .scope_includes(scope::DESIGN_WRITE, [scope::DESIGN_READ])
        // A model must not be able to widen its own access, even with the admin's token.
        .hide_classes(["identity"])
        .audit(AuditLog(database.clone()))
        .audit_arguments()
        .change_notifications()
}

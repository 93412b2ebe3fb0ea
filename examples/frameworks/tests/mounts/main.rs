//! One transport suite, run against every mount over real sockets.

mod cases;
mod client;
mod gateway;
mod lambda;
mod launch;
mod probes;
mod programs;
mod salvo_hoops;

/// The example programs, so that what is tested is what a user copies.
#[path = "../../src/bin"]
#[expect(dead_code, reason = "each has a `main`")]
mod bin {
    pub(crate) mod actix;
    pub(crate) mod axum;
    pub(crate) mod hyper;
    pub(crate) mod lambda;
    pub(crate) mod poem;
    pub(crate) mod rocket;
    pub(crate) mod salvo;
    pub(crate) mod warp;
}

/// Makes a test of each case, for the mount that the enclosing module is named after.
macro_rules! cases {
    ($mount:ident: $($case:ident),+) => {$(
        #[tokio::test]
        async fn $case() {
            let case = async { crate::cases::$case(crate::launch::$mount().await).await };
            crate::client::in_time(case).await;
        }
    )+};
}

macro_rules! group {
    (replies, $mount:ident) => {
        cases!($mount:
            a_call_is_answered_in_json,
            a_large_reply_arrives_whole,
            headers_arrive_as_they_were_sent,
            a_notification_gets_an_empty_202,
            middleware_sets_the_caller_and_the_extensions,
            middleware_can_refuse_a_request,
            the_url_reaches_caller_from,
            a_body_at_our_limit_is_served,
            cors_is_answered,
            a_trailing_slash_is_served_in_place,
            other_methods_get_our_405,
            the_oauth_metadata_is_served
        );
    };
    (streams, $mount:ident) => {
        cases!($mount: progress_arrives_while_the_call_runs, a_get_stream_carries_changes);
    };
    (connections, $mount:ident) => {
        cases!($mount:
            a_declared_length_over_our_limit_is_refused_unread,
            an_endless_body_is_refused_at_our_limit,
            a_hang_up_drops_a_read_that_keeps_sending,
            a_write_outlives_a_hang_up,
            shutdown_ends_streams_and_answers_a_running_write
        );
    };
    (hang_ups_at_once, $mount:ident) => {
        cases!($mount: a_hang_up_drops_a_read_before_its_reply, a_hang_up_drops_a_read_whose_stream_is_quiet);
    };
    (hang_ups_in_streams, $mount:ident) => {
        cases!($mount: a_read_runs_on_after_a_hang_up, a_hang_up_drops_a_read_whose_stream_is_quiet);
    };
    (hang_ups_on_sending, $mount:ident) => {
        cases!($mount: a_read_runs_on_after_a_hang_up);
    };
    (events, $mount:ident) => {
        cases!($mount: a_whole_body_over_our_limit_is_refused);
    };
    (no_streams, $mount:ident) => {
        cases!($mount: what_needs_a_stream_is_refused_at_once);
    };
}

macro_rules! mounts {
    ($($mount:ident: $($group:ident),+;)+) => {$(
        mod $mount {
            $(group!($group, $mount);)+
        }
    )+};
}

mounts! {
    actix: replies, streams, connections, hang_ups_at_once;
    axum: replies, streams, connections, hang_ups_at_once;
    hyper: replies, streams, connections, hang_ups_at_once;
    poem: replies, streams, connections, hang_ups_on_sending;
    rocket: replies, streams, connections, hang_ups_in_streams;
    salvo: replies, streams, connections, hang_ups_at_once;
    warp: replies, streams, connections, hang_ups_at_once;
    lambda_rest_api: replies, events, no_streams;
    lambda_http_api: replies, events, no_streams;
    lambda_url: replies, events, no_streams;
    lambda_streaming_url: replies, events, streams;
}

package io.rocecm.capture.analysis.iwarp;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.Outcome;
import io.rocecm.capture.analysis.iwarp.MpaConnection.Closing;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.RejectData;
import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.capture.mpa.Direction;
import io.rocecm.capture.mpa.Moment;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.Rtr;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Judges an MPA connection once no more of it is to come. What a peer did is told apart from what the capture lacks. */
final class Verdict {
    /** An end that closes sooner than this did not wait for anything. */
    private static final long AT_ONCE_NANOS = Duration.ofSeconds(1).toNanos();
    /** The shortest of Soft-iWARP's time limits. */
    private static final long OVERDUE_NANOS = Duration.ofSeconds(5).toNanos();

    private final MpaConnection connection;
    private final Direction client;
    private final Direction server;
    private final @Nullable Closing closing;

    Verdict(MpaConnection connection) {
        this.connection = connection;
        client = connection.session.client;
        server = connection.session.server;
        closing = connection.closing;
    }

    void conclude() {
        MpaFrame reply = server.frame();
        Negotiation agreed = connection.session.negotiation();
        String malformed = connection.responder.malformed;
        if (reply != null && reply.rejected()) {
            rejected(reply, noteGap());
        } else if (agreed != null) {
            accepted(agreed);
        } else if (malformed != null) {
            connection.report(Outcome.UNANSWERED, () -> malformed);
        } else if (reply != null
                || server.isFrameMissed()
                || (!server.isHeard() && connection.initiator.repeats == 0)) {
            String gap = noteGap();
            String seen = reply != null ? "The server accepted." : "";
            connection.report(
                    closing == null ? Outcome.INCOMPLETE : Outcome.CLOSED,
                    () -> (seen + (closing == null ? "" : " It was " + how(closing) + ".") + gap).strip());
        } else {
            unanswered();
        }
    }

    /** Notes which part of the handshake the capture lacks, and returns a sentence about it or nothing. */
    private String noteGap() {
        if (!client.isHeard() || !server.isHeard()) {
            Direction speaker = client.isHeard() ? client : server;
            connection.raise(
                    FindingCode.ONE_DIRECTION,
                    connection.pathKey(),
                    () -> "Only one direction was captured: from " + connection.peer(speaker) + " to "
                            + connection.peer(connection.session.other(speaker)) + ".",
                    connection.firstFrame);
            return " Only one direction was captured.";
        }
        if (!client.isFrameMissed()) {
            return server.isFrameMissed() ? " The capture lacks the MPA reply." : "";
        }
        connection.raise(
                FindingCode.MISSING_HANDSHAKE,
                connection.pathKey(),
                () -> "The capture lacks the start of a connection between " + connection.client + " and "
                        + connection.server + ".",
                connection.firstFrame);
        return connection.session.areRolesKnown()
                ? " The capture lacks the MPA request."
                : " The capture lacks the handshake, so client and server may be the other way round.";
    }

    private void rejected(MpaFrame reply, String gap) {
        MpaFrame request = client.frame();
        byte[] data = reply.privateData().withoutTrailingZeros().toBytes();
        String reason = connection.responder.cut
                ? "its private data was not captured"
                : data.length == 0 ? "no reason given" : RejectData.explain(data, connection.port());
        String hint = data.length == 0 && request != null && request.markers()
                ? " The request asks for markers, which Soft-iWARP refuses."
                : "";
        Supplier<String> text =
                () -> "The server " + connection.service() + " rejected the MPA request: " + reason + "." + hint;
        connection.raise(
                FindingCode.CONSUMER_REJECT,
                Keys.of(connection.serviceKey(), reason.hashCode()),
                text,
                Objects.requireNonNull(connection.responder.handshake).frame());
        connection.report(Outcome.REJECTED, () -> text.get() + gap);
    }

    private void accepted(Negotiation agreed) {
        if (agreed.peerToPeer() && !connection.initiator.sentData) {
            notReady(agreed);
            return;
        }
        boolean refused = closing != null
                && closing.verb().equals("terminated")
                && !agreed.violations().isEmpty();
        connection.report(
                closing == null ? Outcome.OPEN : Outcome.CLOSED,
                () -> (refused ? "Accepted" : "Established") + " (" + terms(agreed) + ")"
                        + (closing == null ? " and still open." : ", then " + how(closing) + "."));
    }

    private static String terms(Negotiation agreed) {
        boolean fromClient = agreed.fromInitiator().markers();
        boolean fromServer = agreed.fromResponder().markers();
        String markers = fromClient && fromServer ? "both ways" : fromClient ? "from the client" : "from the server";
        return "MPA revision " + agreed.reply().revision() + (agreed.crc() ? ", CRC" : ", no CRC")
                + (fromClient || fromServer ? ", markers " + markers : "")
                + (agreed.peerToPeer() ? ", peer-to-peer with " + Rtr.describe(agreed.rtr()) : "");
    }

    private void notReady(Negotiation agreed) {
        Moment reply = Objects.requireNonNull(connection.responder.handshake);
        boolean overdue = waitedSince(reply) >= OVERDUE_NANOS;
        if (closing == null && !overdue) {
            connection.report(
                    Outcome.INCOMPLETE,
                    () -> "The server accepted, but the capture ends before the ready-to-receive message.");
            return;
        }
        Supplier<String> text = () -> "The server " + connection.service() + " accepted, but " + connection.client
                + " never sent the ready-to-receive message (" + Rtr.describe(agreed.rtr()) + ")."
                + (closing == null ? "" : " The connection was " + how(closing) + ".");
        connection.raiseOrWarn(overdue, FindingCode.RTR_MISMATCH, connection.pathKey(), text, reply.frame());
        connection.report(closing == null ? Outcome.UNANSWERED : Outcome.CLOSED, text);
    }

    private void unanswered() {
        Moment request = Objects.requireNonNullElse(connection.initiator.handshake, connection.opening.start);
        long waited = waitedSince(request);
        if (closing != null && !closing.byClient() && waited < AT_ONCE_NANOS) {
            closedAtOnce(closing);
        } else if (closing != null && waited < AT_ONCE_NANOS) {
            Supplier<String> text = () -> connection.client + " gave up after " + ValueText.time(waited)
                    + ": its MPA request to " + connection.service() + " was "
                    + (client.isFrameDelivered() ? "delivered, " : "") + "not answered.";
            connection.raise(
                    FindingCode.ABANDONED,
                    connection.serviceKey(),
                    text,
                    closing.at().frame());
            connection.report(Outcome.ABANDONED, text);
        } else if (client.isFrameDelivered()) {
            delivered(request, waited);
        } else if (connection.initiator.repeats > 0 || waited >= OVERDUE_NANOS) {
            Supplier<String> text = () -> "The TCP of " + connection.service()
                    + " never acknowledged the MPA request from " + connection.client + ", sent "
                    + ValueText.count(connection.initiator.repeats + 1L, "time") + ".";
            connection.raiseOrWarn(
                    connection.initiator.repeats > 0,
                    FindingCode.UNANSWERED,
                    connection.pathKey(),
                    text,
                    request.frame());
            connection.report(Outcome.UNANSWERED, text);
        } else {
            connection.report(Outcome.INCOMPLETE, () -> "The capture ends before the answer is due.");
        }
    }

    /** That is how a listener refuses what it cannot read. */
    private void closedAtOnce(Closing end) {
        MpaFrame request = client.frame();
        String cause = "";
        if (connection.fallback != 0) {
            cause = " The client tried again with revision 1, as connection " + connection.fallback + ".";
        } else if (request == null) {
            cause = client.isFrameMissed() ? "" : " The request is malformed or unfinished.";
        } else if (request.revision() > 1) {
            cause = " A listener does so if it lacks revision " + request.revision() + ", or its backlog is full.";
        }
        String text = "The server " + connection.service() + " " + end.verb()
                + " the TCP connection without an MPA reply." + cause;
        connection.raiseOrWarn(
                connection.fallback == 0,
                FindingCode.REJECTED,
                connection.serviceKey(),
                () -> text,
                end.at().frame());
        connection.report(Outcome.REJECTED, () -> text);
    }

    private void delivered(Moment request, long waited) {
        boolean certain = closing != null || waited >= OVERDUE_NANOS;
        Supplier<String> text = () -> "Delivered, not answered: the TCP of " + connection.service()
                + " acknowledged the MPA request from " + connection.client + ", but no reply had come "
                + ValueText.time(Math.max(waited, 0)) + " later, when "
                + (closing == null ? "the capture ends." : "the connection was " + how(closing) + ".")
                + unfinished(client) + unfinished(server);
        connection.raiseOrWarn(
                certain, FindingCode.DELIVERED_NOT_ANSWERED, connection.serviceKey(), text, request.frame());
        connection.report(Outcome.UNANSWERED, text);
    }

    private static String unfinished(Direction from) {
        int bytes = from.unfinishedFrameBytes();
        return bytes == 0
                ? ""
                : " The " + MpaConnection.frameName(from) + " stops after " + ValueText.count(bytes, "byte")
                        + ": check its length field.";
    }

    private long waitedSince(Moment start) {
        return (closing == null ? connection.ledger.now() : closing.at().nanos()) - start.nanos();
    }

    private static String how(Closing end) {
        return end.verb() + " by the " + (end.byClient() ? "client" : "server");
    }
}

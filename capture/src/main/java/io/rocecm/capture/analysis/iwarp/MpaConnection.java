package io.rocecm.capture.analysis.iwarp;

import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.Term;
import io.rocecm.capture.analysis.track.Keys;
import io.rocecm.capture.analysis.track.Ledger;
import io.rocecm.capture.analysis.track.Peer;
import io.rocecm.capture.analysis.track.ValueText;
import io.rocecm.capture.mpa.Direction;
import io.rocecm.capture.mpa.Event;
import io.rocecm.capture.mpa.Moment;
import io.rocecm.capture.mpa.Observer;
import io.rocecm.capture.mpa.Session;
import io.rocecm.capture.mpa.Sessions;
import io.rocecm.capture.mpa.Summaries;
import io.rocecm.iwarp.codec.EnhancedSetup;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.Negotiation;
import io.rocecm.iwarp.codec.RdmapOpcode;
import io.rocecm.iwarp.codec.Segment;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks one MPA connection's messages as they come, and keeps what its verdict needs. */
final class MpaConnection extends TcpTrack implements Observer {
    /** What is known of one end. */
    static final class Side {
        /** Where its request or reply is, even a malformed one. */
        @Nullable
        Moment handshake;

        @Nullable
        String malformed;

        boolean cut;
        int repeats;
        /** Whether it sent bytes behind its request or reply, readable or not. */
        boolean sentData;
    }

    /** The first Terminate, FIN or RST. */
    record Closing(boolean byClient, Moment at, String verb) {}

    final Session session;
    final Side initiator = new Side();
    final Side responder = new Side();

    @Nullable
    Closing closing;
    /** The number of the connection that tried again in revision 1, or 0. */
    long fallback;

    private final Fallbacks fallbacks;
    private final Observer listener;

    private MpaConnection(Ledger ledger, Session session, Fallbacks fallbacks, Observer listener) {
        super(ledger, session.opening);
        this.session = session;
        this.fallbacks = fallbacks;
        this.listener = listener;
    }

    static MpaConnection of(Ledger ledger, Session session, Fallbacks fallbacks, Observer listener) {
        MpaConnection connection = new MpaConnection(ledger, session, fallbacks, listener);
        connection.addOpening();
        return connection;
    }

    long attemptKey() {
        return Keys.of(client.key, serviceKey());
    }

    @Override
    public void on(Direction from, Moment moment, Event event) {
        listener.on(from, moment, event);
        at = moment;
        if (event instanceof Event.Fpdu fpdu) {
            onFpdu(from, fpdu);
        } else if (event instanceof Event.Handshake handshake) {
            onHandshake(from, handshake);
        } else if (event instanceof Event.Malformed malformed) {
            onMalformed(from, malformed);
        } else if (event instanceof Event.Gap gap) {
            onGap(from, gap);
        } else if (event instanceof Event.Repeat repeat) {
            onRepeat(from, repeat);
        } else if (event instanceof Event.End end) {
            onEnd(from, end);
        }
    }

    private void onHandshake(Direction from, Event.Handshake handshake) {
        side(from).handshake = at;
        side(from).cut = handshake.cut();
        addControl(from.isFromClient(), false, handshake.name(), () -> Summaries.of(handshake.frame()));
        if (from.isFromClient()) {
            fallbacks.onRequest(this, handshake.frame().revision());
        }
        Negotiation agreed = session.negotiation();
        if (agreed != null && initiator.handshake != null && responder.handshake != null) {
            fallbacks.forget(this);
            if (!agreed.reply().rejected()) {
                ledger.requestToReply.add(server, between(initiator.handshake, responder.handshake));
            }
            long[] frames = {initiator.handshake.frame(), responder.handshake.frame()};
            agreed.violations().forEach(broken -> raise(broken, agreed.reply().rejected(), frames));
        }
    }

    /** Negative if the capture has no times. */
    private long between(Moment earlier, Moment later) {
        return ledger.since(ledger.now()) < 0 ? -1 : later.nanos() - earlier.nanos();
    }

    private void raise(Negotiation.Violation broken, boolean harmless, long... frames) {
        FindingCode code = switch (broken.rule()) {
            case PEER_TO_PEER_ECHOED -> FindingCode.PEER_TO_PEER_MISMATCH;
            case COMMON_RTR, IRD_FOR_READ_RTR, AGREED_RTR_FIRST -> FindingCode.RTR_MISMATCH;
            case REVISION, SAME_FORM, ORD_WITHIN_IRD -> FindingCode.MPA_MISMATCH;
        };
        // An initiator may raise its IRD to fit. If it does not, its Terminate is the error.
        raiseOrWarn(
                !harmless && broken.rule() != Negotiation.Rule.ORD_WITHIN_IRD,
                code,
                Keys.of(pathKey(), broken.text().hashCode()),
                () -> "Between " + client + " and " + service() + ", " + broken.text() + ".",
                frames);
    }

    private void onFpdu(Direction from, Event.Fpdu fpdu) {
        Segment segment = fpdu.segment();
        side(from).sentData = true;
        fpdu.disorder()
                .ifPresent(cause -> raise(
                        FindingCode.BAD_FPDU,
                        Keys.of(peer(from).key, cause.text().hashCode()),
                        () -> "An FPDU from " + peer(from) + " breaks a rule (" + cause.text() + "): " + segment + ".",
                        at.frame()));
        if (segment.is(RdmapOpcode.TERMINATE)) {
            onTerminate(from, segment);
        } else if (fpdu.first() && from.isFromClient() && checkRtr(segment)) {
            addControl(true, false, fpdu.name(), () -> "ready to receive");
        } else {
            addData(from.isFromClient(), fpdu.name(), () -> Summaries.of(segment));
        }
    }

    /** Says whether the client's first FPDU is the ready-to-receive message that was agreed. */
    private boolean checkRtr(Segment first) {
        Negotiation agreed = session.negotiation();
        Moment reply = responder.handshake;
        if (agreed == null || reply == null || !agreed.peerToPeer()) {
            return false;
        }
        ledger.replyToReady.add(client, between(reply, at));
        Negotiation.Violation broken = agreed.checkFirst(first).orElse(null);
        if (broken != null) {
            raise(broken, false, reply.frame(), at.frame());
        }
        return broken == null;
    }

    private void onTerminate(Direction from, Segment terminate) {
        String cause = Summaries.of(terminate);
        raise(
                FindingCode.TERMINATED,
                Keys.of(peer(from).key, cause.hashCode()),
                () -> peer(from) + " sent a Terminate: " + cause + ".",
                at.frame());
        addControl(from.isFromClient(), false, RdmapOpcode.TERMINATE.name(), () -> cause);
        close(from, "terminated");
    }

    private void onMalformed(Direction from, Event.Malformed bad) {
        long sameAs = Keys.of(peer(from).key, bad.fault().name().hashCode());
        if (bad.inHandshake()) {
            String text = "The MPA " + frameName(from) + " from " + peer(from) + " is malformed: " + bad.text() + ".";
            side(from).handshake = at;
            side(from).malformed = text;
            raise(FindingCode.BAD_MPA_FRAME, sameAs, () -> text, at.frame());
            addControl(from.isFromClient(), false, "malformed", () -> frameName(from));
            return;
        }
        FindingCode code = switch (bad.fault()) {
            case BAD_CRC -> FindingCode.BAD_CRC;
            case BAD_MARKER -> FindingCode.BAD_MARKER;
            case BAD_LENGTH, WRONG_KEY -> FindingCode.BAD_FPDU;
        };
        side(from).sentData = true;
        raise(code, sameAs, () -> "In the stream from " + peer(from) + ", " + bad.text() + ".", at.frame());
        addData(from.isFromClient(), "FPDU", code::id);
    }

    private void onGap(Direction from, Event.Gap gap) {
        side(from).sentData = true;
        String bytes = ValueText.count(gap.bytes(), "byte");
        switch (gap.cause()) {
            case MISSED -> {
                if (from.isHeard()) {
                    raise(
                            FindingCode.MISSED_FRAMES,
                            pathKey(),
                            () -> "The capture lacks " + bytes + " of the TCP stream from " + peer(from) + ".",
                            at.frame());
                }
            }
            case CUT ->
                ledger.raise(
                        FindingCode.TRUNCATED_CAPTURE,
                        2,
                        () -> "TCP segments are cut short, the first by " + bytes + ", so their FPDUs are not checked.",
                        at.frame());
            case LIMIT ->
                raise(
                        FindingCode.ANALYSIS_LIMIT,
                        0,
                        () -> "Too many bytes waited for the rest of their TCP streams. Some FPDUs were not checked.",
                        at.frame());
        }
    }

    private void onRepeat(Direction from, Event.Repeat repeat) {
        if (repeat == Event.Repeat.DATA) {
            raise(
                    FindingCode.PACKET_LOSS,
                    pathKey(),
                    () -> "The TCP of " + peer(from) + " sent data again.",
                    at.frame());
            return;
        }
        boolean fin = repeat == Event.Repeat.FIN;
        MpaFrame frame = from.frame();
        side(from).repeats += fin ? 0 : 1;
        addControl(
                from.isFromClient(),
                true,
                fin ? "FIN" : frame == null ? "MPA" : new Event.Handshake(frame, false).name(),
                () -> "");
        raise(
                FindingCode.RETRANSMISSION,
                Keys.of(pathKey(), repeat.name().hashCode()),
                () -> "The TCP of " + peer(from) + " sent its " + (fin ? "FIN" : "MPA " + frameName(from)) + " again.",
                at.frame());
    }

    private void onEnd(Direction from, Event.End end) {
        addControl(from.isFromClient(), false, end.name(), () -> "");
        close(from, end.reset() ? "reset" : "closed");
        if (end.unfinished() > 0) {
            raiseOrWarn(
                    false,
                    FindingCode.BAD_FPDU,
                    peer(from).key,
                    () -> "The stream from " + peer(from) + " ends " + ValueText.count(end.unfinished(), "byte")
                            + " into an FPDU: its length is wrong, or the sender closed in mid-message.",
                    at.frame());
        }
    }

    private void close(Direction from, String verb) {
        if (closing == null || at.frame() < closing.at().frame()) {
            closing = new Closing(from.isFromClient(), at, verb);
        }
    }

    @Override
    public void retired(boolean crowdedOut) {
        fallbacks.forget(this);
        if (crowdedOut) {
            ledger.raise(
                    FindingCode.ANALYSIS_LIMIT,
                    -Sessions.MAX_OPEN,
                    () -> "More than " + Sessions.MAX_OPEN + " iWARP connections were open at once. The longest "
                            + "silent were reported as they stood.",
                    firstFrame);
        }
        new Verdict(this).conclude();
    }

    /** An initiator's IRD follows the reply's ORD. Without a reply that accepts, it has what it asked for. */
    @Override
    Map<Term, Long> terms(boolean ofClient) {
        EnhancedSetup offer = enhanced(session.client.frame());
        EnhancedSetup answer = enhanced(session.server.frame());
        Map<Term, Long> terms = new EnumMap<>(Term.class);
        if (ofClient && offer != null) {
            put(terms, Term.MAX_READS_OUT, answer == null ? offer.ord() : Math.min(offer.ord(), answer.ird()));
            put(terms, Term.MAX_READS_IN, answer == null ? offer.ird() : answer.ord());
        } else if (!ofClient && answer != null) {
            put(terms, Term.MAX_READS_OUT, answer.ord());
            put(terms, Term.MAX_READS_IN, answer.ird());
        }
        return terms;
    }

    private static @Nullable EnhancedSetup enhanced(@Nullable MpaFrame frame) {
        return frame == null || (frame.kind() == MpaFrame.Kind.REPLY && frame.rejected())
                ? null
                : frame.enhanced().orElse(null);
    }

    private static void put(Map<Term, Long> terms, Term term, int depth) {
        if (depth != EnhancedSetup.NOT_NEGOTIATED) {
            terms.put(term, (long) depth);
        }
    }

    private Side side(Direction direction) {
        return direction.isFromClient() ? initiator : responder;
    }

    Peer peer(Direction direction) {
        return direction.isFromClient() ? client : server;
    }

    static String frameName(Direction direction) {
        return direction.isFromClient() ? "request" : "reply";
    }
}

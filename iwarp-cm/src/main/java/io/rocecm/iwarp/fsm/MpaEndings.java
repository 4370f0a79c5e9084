package io.rocecm.iwarp.fsm;

import io.rocecm.api.EndReason;
import io.rocecm.api.Ending;
import io.rocecm.api.PrivateData;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Checks;
import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.Parsed;
import io.rocecm.iwarp.codec.Terminate;
import java.time.Duration;
import java.util.Locale;
import java.util.OptionalInt;

/** Puts endings into words that say what happened, and what to try. */
final class MpaEndings {
    static final Ending PEER_DISCONNECTED = Ending.of(EndReason.PEER_DISCONNECTED, "the peer disconnected");

    private final ServiceAddress peer;

    MpaEndings(ServiceAddress peer) {
        this.peer = peer;
    }

    Ending rejected(MpaFrame reply) {
        String depths = reply.enhanced()
                .map(words -> " (its IRD is " + words.ird() + " and its ORD " + words.ord() + ")")
                .orElse("");
        return new Ending(
                EndReason.REJECTED,
                "rejected: " + peer + " refused" + depths,
                OptionalInt.empty(),
                reply.privateData());
    }

    Ending refused(PrivateData data) {
        return new Ending(EndReason.REFUSED, "refused: our application rejected " + peer, OptionalInt.empty(), data);
    }

    Ending abandoned() {
        return Ending.of(EndReason.ABANDONED, "abandoned: " + peer + " closed before the connection was established");
    }

    Ending unreachable(Duration limit) {
        return Ending.of(EndReason.UNREACHABLE, "unreachable: no TCP connection with " + peer + within(limit));
    }

    Ending noRequest(Duration limit, int received) {
        return Ending.of(
                EndReason.NO_REQUEST, peer + " connected, but sent " + part(received, "request") + within(limit));
    }

    Ending noReply(Duration limit, int received) {
        return Ending.of(
                EndReason.NO_REPLY,
                "unanswered: " + peer + " took the TCP connection, but sent " + part(received, "reply")
                        + within(limit));
    }

    Ending noRtr(String what, Duration limit) {
        return Ending.of(EndReason.NO_RTR, peer + " sent no " + what + within(limit));
    }

    Ending undecided(String who, Duration limit) {
        return Ending.of(EndReason.TIMED_OUT, "timed out: " + who + within(limit));
    }

    Ending closeTimedOut(String who, Duration limit) {
        return Ending.of(EndReason.CLOSE_TIMED_OUT, who + within(limit) + ", so the connection was reset");
    }

    Ending closedEarly(String when) {
        return Ending.of(EndReason.CLOSED_EARLY, peer + " closed the TCP connection " + when);
    }

    Ending reset(String when) {
        return Ending.of(EndReason.PEER_RESET, peer + " reset the TCP connection" + when);
    }

    Ending terminated(Terminate terminate) {
        return Ending.of(EndReason.PEER_TERMINATED, peer + " sent a Terminate: " + terminate);
    }

    Ending malformed(Parsed.Malformed<?> bad) {
        EndReason reason = switch (bad.fault()) {
            case WRONG_KEY -> EndReason.WRONG_KEY;
            case BAD_LENGTH -> EndReason.BAD_LENGTH;
            case BAD_CRC -> EndReason.BAD_CRC;
            case BAD_MARKER -> EndReason.BAD_MARKER;
        };
        return fault(reason, bad.text());
    }

    /** The text opens with the reason's name, as in {@code bad CRC from 10.0.0.1:7471: ...}. */
    Ending fault(EndReason reason, String detail) {
        String name = reason.name().toLowerCase(Locale.ROOT).replace('_', ' ').replace("crc", "CRC");
        return Ending.of(reason, name.replace("rtr", "RTR") + " from " + peer + ": " + detail);
    }

    static Ending unconfirmed(Ending ending) {
        return Ending.of(ending.reason(), ending.text() + "; the peer did not confirm");
    }

    private static String part(int received, String frame) {
        return received == 0 ? "no MPA " + frame : "only " + received + " bytes of an MPA " + frame;
    }

    private static String within(Duration limit) {
        return " within " + Checks.words(limit);
    }
}

package io.rocecm.capture.mpa;

import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.Parsed;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.TerminateCause;
import java.util.Optional;

/** What one direction of an MPA connection shows, in the order of its stream. */
public sealed interface Event {
    /** The request or the reply. If it is {@code cut}, zeros stand for the end of its private data. */
    record Handshake(MpaFrame frame, boolean cut) implements Event {
        public String name() {
            return frame.kind() == MpaFrame.Kind.REQUEST
                    ? "MPA_REQUEST"
                    : frame.rejected() ? "MPA_REJECT" : "MPA_REPLY";
        }
    }

    /**
     * A well-framed FPDU.
     *
     * @param first whether it opens its direction's stream
     * @param disorder the rule of DDP or RDMAP that it breaks
     */
    record Fpdu(Segment segment, boolean first, boolean crcChecked, Optional<TerminateCause> disorder)
            implements Event {
        public String name() {
            return segment.opcode().map(Enum::name).orElse("FPDU");
        }
    }

    /** Bytes that break the format of the request or reply, or else of an FPDU. */
    record Malformed(boolean inHandshake, Parsed.Fault fault, String text) implements Event {}

    /** Bytes that were sent, but cannot be read. */
    record Gap(Cause cause, long bytes) implements Event {
        /** Why not. */
        public enum Cause {
            /** The capture lacks their frames. */
            MISSED,
            /** A snap length took them. */
            CUT,
            /** They were dropped to bound memory. */
            LIMIT
        }
    }

    /** A segment that TCP sent again. */
    enum Repeat implements Event {
        HANDSHAKE,
        DATA,
        FIN
    }

    /** FIN or RST. {@code unfinished} counts the bytes of a message that a FIN cuts off. */
    record End(boolean reset, int unfinished) implements Event {
        public String name() {
            return reset ? "RST" : "FIN";
        }
    }
}

package io.rocecm.capture.mpa;

import io.rocecm.iwarp.codec.MpaFrame;
import io.rocecm.iwarp.codec.ReadRequest;
import io.rocecm.iwarp.codec.Rtr;
import io.rocecm.iwarp.codec.Segment;
import io.rocecm.iwarp.codec.Terminate;
import java.util.StringJoiner;

/** The fields that matter most in an MPA message, on one line. */
public final class Summaries {
    private Summaries() {}

    /** Without the private data. */
    public static String of(MpaFrame frame) {
        StringJoiner parts = new StringJoiner(", ").add("revision " + frame.revision());
        if (frame.crc()) {
            parts.add("CRC");
        }
        if (frame.markers()) {
            parts.add("markers");
        }
        frame.enhanced().ifPresent(terms -> {
            parts.add("reads out " + terms.ord()).add("in " + terms.ird());
            if (terms.peerToPeer()) {
                parts.add("RTR " + Rtr.describe(terms.rtr()));
            }
        });
        return parts.toString();
    }

    public static String of(Segment segment) {
        Terminate terminate = Terminate.of(segment).orElse(null);
        if (terminate != null) {
            return terminate.toString();
        }
        String place = segment.tagged()
                ? buffer(segment.stag(), segment.taggedOffset())
                : "MSN " + Integer.toUnsignedString(segment.msn());
        return place + ", "
                + ReadRequest.of(segment)
                        .map(read -> buffer(read.sourceStag(), read.sourceOffset()) + ", length "
                                + Integer.toUnsignedString(read.size()))
                        .orElse(segment.payloadSize() + " bytes" + (segment.last() ? "" : ", more to come"));
    }

    private static String buffer(int stag, long offset) {
        return "STag 0x" + Integer.toHexString(stag) + ", offset 0x" + Long.toHexString(offset);
    }
}

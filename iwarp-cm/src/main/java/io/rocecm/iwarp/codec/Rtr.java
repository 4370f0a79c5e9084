package io.rocecm.iwarp.codec;

import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/** The ready-to-receive messages of RFC 6581: empty ones, with which the initiator lets the responder start to send. */
public enum Rtr {
    SEND,
    WRITE,
    READ;

    /** Never validated, but some hardware treats STag 0 specially. */
    private static final int STAG = 1;

    /** The message, numbered as the first of its stream. */
    public Segment segment() {
        return switch (this) {
            case SEND -> Segment.send(new byte[0]);
            case WRITE -> Segment.write(STAG, 0, new byte[0]);
            case READ -> new ReadRequest(STAG, 0, 0, STAG, 0).toSegment();
        };
    }

    /** The kind that this segment is, if it opens the initiator's stream in peer-to-peer mode. */
    public static Optional<Rtr> of(Segment segment) {
        if (!segment.last()) {
            return Optional.empty();
        }
        if (segment.is(RdmapOpcode.READ_REQUEST)) {
            return ReadRequest.of(segment).filter(read -> read.size() == 0).map(read -> READ);
        }
        if (segment.payloadSize() > 0) {
            return Optional.empty();
        }
        if (segment.is(RdmapOpcode.WRITE)) {
            return Optional.of(WRITE);
        }
        return segment.is(RdmapOpcode.SEND) ? Optional.of(SEND) : Optional.empty();
    }

    /** As in {@code write,read}, or {@code none}. */
    public static String describe(Collection<Rtr> kinds) {
        return kinds.isEmpty()
                ? "none"
                : kinds.stream().sorted().map(Rtr::toString).collect(Collectors.joining(","));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

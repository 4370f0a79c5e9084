package io.rocecm.iwarp.codec;

import io.rocecm.api.internal.Checks;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * The four bytes that RFC 6581 puts ahead of the private data.
 *
 * @param rtr the kinds offered or chosen; they mean nothing without {@code peerToPeer}
 * @param ird how many Read Requests the sender can serve at once
 * @param ord how many Read Requests the sender may have outstanding
 */
public record EnhancedSetup(boolean peerToPeer, Set<Rtr> rtr, int ird, int ord) {
    public static final int SIZE = 4;
    /** In a depth's place: the applications agree on it by themselves. */
    public static final int NOT_NEGOTIATED = 0x3FFF;

    private static final int PEER_TO_PEER = 0x8000_0000;
    private static final int IRD_SHIFT = 16;

    public EnhancedSetup {
        rtr = Set.copyOf(rtr);
        Checks.inRange("IRD", ird, 0, NOT_NEGOTIATED);
        Checks.inRange("ORD", ord, 0, NOT_NEGOTIATED);
    }

    static EnhancedSetup of(int word) {
        Set<Rtr> kinds = EnumSet.allOf(Rtr.class);
        kinds.removeIf(kind -> (word & bit(kind)) == 0);
        return new EnhancedSetup(
                (word & PEER_TO_PEER) != 0, kinds, (word >> IRD_SHIFT) & NOT_NEGOTIATED, word & NOT_NEGOTIATED);
    }

    int word() {
        int word = (peerToPeer ? PEER_TO_PEER : 0) | ird << IRD_SHIFT | ord;
        for (Rtr kind : rtr) {
            word |= bit(kind);
        }
        return word;
    }

    private static int bit(Rtr kind) {
        return switch (kind) {
            case SEND -> 0x4000_0000;
            case WRITE -> 0x8000;
            case READ -> 0x4000;
        };
    }

    List<FieldValue> fields() {
        return List.of(
                FieldValue.flag("peerToPeer", peerToPeer),
                FieldValue.words("rtr", Rtr.describe(rtr)),
                FieldValue.number("ird", ird),
                FieldValue.number("ord", ord));
    }

    @Override
    public String toString() {
        return FieldValue.line("enhanced", fields());
    }
}

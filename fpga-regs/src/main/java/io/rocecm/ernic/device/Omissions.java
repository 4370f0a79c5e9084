package io.rocecm.ernic.device;

import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Registers;
import java.util.ArrayList;
import java.util.List;

/** What a device's owner has left undone: a handshake succeeds all the same, and then the data does not. */
public final class Omissions {
    public static final String SWITCHED_OFF =
            "the device is switched off (XRNICCONF's enable bit is clear), so no data will"
                    + " move: run its owner's set-up first, or give rocecm DMA memory to bring it up";
    public static final String RETRIES_NOT_FATAL =
            "XRNICADCONF bit 2 is set, as RecoNIC does, so a queue pair that runs out"
                    + " of retries stalls without becoming fatal: clear the bit in the device's set-up";

    private Omissions() {}

    public static boolean lacksRings(Registers queuePair) {
        return !queuePair.isSet(Field.SQ_DEPTH) || !queuePair.isSet(Field.RQ_DEPTH);
    }

    public static String noRings(int qpn) {
        return "queue pair " + qpn
                + " has no rings (a depth in QDEPTH is 0), so no data will move: have its owner set them"
                + " up, or give rocecm DMA memory";
    }

    public static List<String> of(Registers queuePair) {
        List<String> found = new ArrayList<>();
        if (!queuePair.isSet(Field.DEVICE_ENABLE)) {
            found.add(SWITCHED_OFF);
        } else if (lacksRings(queuePair)) {
            found.add(noRings(queuePair.index()));
        }
        if (queuePair.isSet(Field.RETRIES_NOT_FATAL)) {
            found.add(RETRIES_NOT_FATAL);
        }
        return found;
    }
}

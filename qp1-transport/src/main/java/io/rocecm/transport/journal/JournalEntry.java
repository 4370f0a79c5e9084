package io.rocecm.transport.journal;

import io.rocecm.api.PrivateData;
import io.rocecm.api.Route;
import io.rocecm.fsm.SavedConnection;
import java.util.Optional;

/**
 * What the journal knows of one connection.
 *
 * @param device what its reservation saved; nothing until it has been prepared
 */
public record JournalEntry(Stage stage, SavedConnection connection, Route route, Optional<PrivateData> device) {
    /** The most that a reservation may save. */
    static final int MAX_DEVICE_BYTES = 4096;

    /** Only an established connection is adopted. The others may have left something at the device or the peer. */
    public enum Stage {
        STARTING('s'),
        ESTABLISHED('e'),
        ENDING('x');

        final byte code;

        Stage(char code) {
            this.code = (byte) code;
        }
    }

    int key() {
        return connection.localCommId();
    }

    public int qpn() {
        return connection.queuePair().localQpn();
    }

    JournalEntry at(Stage next) {
        return new JournalEntry(next, connection, route, device);
    }
}

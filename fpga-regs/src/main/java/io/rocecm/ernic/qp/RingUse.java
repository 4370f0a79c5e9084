package io.rocecm.ernic.qp;

import io.rocecm.api.QueuePairPort.Survivor;
import java.util.Arrays;
import java.util.Optional;

/** Whose a queue pair's rings are: the one thing about it that a later process cannot read from the device. */
enum RingUse {
    /** The driver has no DMA memory. */
    NO_DMA(1),
    /** The application works the rings. The driver has placed those that it did not. */
    LENT(2),
    DATA_PATH(3);

    /** What journals hold, so it never changes. */
    private final byte code;

    RingUse(int code) {
        this.code = (byte) code;
    }

    /** Nothing if the process ended before it could save. */
    static Optional<RingUse> of(Survivor survivor) {
        return survivor.saved()
                .map(saved -> Arrays.stream(values())
                        .filter(use -> Arrays.equals(saved, use.save()))
                        .findFirst()
                        .orElseThrow(() -> new IllegalStateException("what the journal has saved for queue pair "
                                + survivor.queuePair().localQpn()
                                + " is not from this driver, or is from a later release")));
    }

    byte[] save() {
        return new byte[] {code};
    }
}

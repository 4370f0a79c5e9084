package io.rocecm.ernic.model.internal;

import io.rocecm.ernic.model.ErnicModel;
import java.util.OptionalInt;

/** The lengths of the SENDs that a model has received. Hardware is not known to tell them. */
public interface SendLengths {
    static SendLengths of(ErnicModel model) {
        return (SendLengths) model.registers();
    }

    /** SENDs count from 0 since the queue pair was enabled. Twice as many are remembered as its receive ring has slots. */
    OptionalInt receivedLength(int qpn, long number);
}

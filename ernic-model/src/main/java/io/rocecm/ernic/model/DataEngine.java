package io.rocecm.ernic.model;

import io.rocecm.codec.frame.Frame;
import io.rocecm.ernic.internal.Field;
import io.rocecm.ernic.internal.Registers;
import io.rocecm.ernic.internal.RingIndex;

/** The data queue pairs. They move no data: a request in sequence advances LSTRQREQ, and nothing is sent. */
final class DataEngine implements Engine {
    private static final int PSN_MASK = 0xFF_FFFF;

    @Override
    public void received(Registers queuePair, Frame frame) {
        int psn = frame.bth().psn();
        if (!frame.opcode().isResponse() && psn == ((queuePair.get(Field.LAST_PSN) + 1) & PSN_MASK)) {
            queuePair
                    .with(Field.LAST_PSN, psn)
                    .and(Field.LAST_OPCODE, frame.opcode().code())
                    .write();
        }
    }

    @Override
    public boolean isDrained(Registers queuePair) {
        int depth = queuePair.get(Field.SQ_DEPTH);
        return RingIndex.pending(queuePair.get(Field.SQ_PRODUCER), queuePair.get(Field.CQ_HEAD), depth) == 0;
    }
}

package io.rocecm.testkit.sim;

import io.rocecm.api.QueuePairPort;
import io.rocecm.codec.frame.Frame;

/** Defects that tests plant around the product, to show that the checks can fail. */
interface Sabotage {
    Sabotage NONE = new Sabotage() {};

    default Frame frame(Frame sent) {
        return sent;
    }

    default QueuePairPort driver(QueuePairPort real) {
        return real;
    }
}

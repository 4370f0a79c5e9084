package io.rocecm.testkit.conform;

import java.io.IOException;

/** Puts the peer back as it was at power-on. */
@FunctionalInterface
public interface PeerReset {
    /**
     * Called on the thread that runs the scenarios, and never from a task of the loop. The peer need not be ready when this
     * returns, and may have ignored it.
     *
     * @throws IOException to end the run with this message
     */
    void reset() throws IOException;
}

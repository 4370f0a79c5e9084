package io.rocecm.transport;

import java.io.IOException;
import java.net.InetAddress;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The frames of one network interface. No call waits for the network, apart from a bounded {@link #close}. */
interface EthernetPort {
    /** Both callbacks run on the loop. Our own frames are not received. */
    void start(Executor loop, Consumer<byte[]> onFrame, Runnable onSendFailed);

    /** Returns false if too many frames are waiting. */
    boolean send(byte[] frame);

    /** Keeps the host's own stack from answering RoCE frames for this address, as far as it can be kept. */
    void claim(InetAddress address);

    /** Sends what is waiting first. */
    void close();

    /** Opens ports. */
    @FunctionalInterface
    interface Opener {
        EthernetPort open(String interfaceName, boolean promiscuous) throws IOException;
    }
}

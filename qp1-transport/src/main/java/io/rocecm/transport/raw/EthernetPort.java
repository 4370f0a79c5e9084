package io.rocecm.transport.raw;

import java.io.IOException;
import java.net.InetAddress;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The frames of one network interface. No call waits for the network, apart from a bounded {@link #close}. */
public interface EthernetPort {
    static EthernetPort openWithPcap(String name, boolean promiscuous) throws IOException {
        try {
            return PcapPort.open(name, promiscuous);
        } catch (NoClassDefFoundError e) {
            throw new IOException("raw Ethernet needs the optional dependency org.pcap4j:pcap4j-core; add it", e);
        }
    }

    /**
     * The callbacks run on the loop. Our own frames are not received.
     *
     * @param onBroken told once, when the port receives no more
     */
    void start(Executor loop, Consumer<byte[]> onFrame, Runnable onSendFailed, Consumer<Exception> onBroken);

    /** Returns false if too many frames are waiting. */
    boolean send(byte[] frame);

    /** Keeps the host's own stack from answering RoCE frames for this address, as far as it can be kept. Repeatable. */
    void claim(InetAddress address);

    void unclaim(InetAddress address);

    /** Sends what is waiting first. */
    void close();

    /** Opens ports. */
    @FunctionalInterface
    interface Opener {
        EthernetPort open(String interfaceName, boolean promiscuous) throws IOException;
    }
}

package io.rocecm.transport.raw;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.rocecm.api.internal.Callbacks;
import io.rocecm.api.internal.Stages;
import io.rocecm.codec.frame.Udp;
import java.io.EOFException;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.SocketException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.pcap4j.core.BpfProgram;
import org.pcap4j.core.NotOpenException;
import org.pcap4j.core.PcapHandle;
import org.pcap4j.core.PcapNativeException;
import org.pcap4j.core.PcapNetworkInterface.PromiscuousMode;

/** An interface through libpcap, and the only class that needs pcap4j. Its calls block, so each direction has a thread. */
final class PcapPort implements EthernetPort {
    private static final ThreadFactory THREADS = new DefaultThreadFactory("rocecm-pcap", true);
    private static final String FILTER = "udp dst port 4791 or (vlan and udp dst port 4791)";
    private static final int LARGEST_FRAME = 4096 + 256;
    private static final int KERNEL_BUFFER = 16 << 20;
    private static final int MOST_FRAMES_WAITING = 16384;
    private static final int TICK_MILLIS = 100;
    private static final int CLOSE_MILLIS = 500;
    private static final int PCAP_ERROR_PERM_DENIED = -8;
    private static final int PCAP_ERROR_PROMISC_PERM_DENIED = -11;

    private final String name;
    private final PcapHandle handle;
    private final Semaphore roomOnLoop = new Semaphore(MOST_FRAMES_WAITING);
    private final ThreadPoolExecutor writer =
            new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(MOST_FRAMES_WAITING), THREADS);
    private final Map<InetAddress, DatagramSocket> claims = new HashMap<>();
    private volatile Runnable sendFailed = () -> {};
    private volatile boolean closed;

    private PcapPort(String name, PcapHandle handle) {
        this.name = name;
        this.handle = handle;
    }

    static EthernetPort open(String name, boolean promiscuous) throws IOException {
        try {
            PcapHandle handle = new PcapHandle.Builder(name)
                    .snaplen(LARGEST_FRAME)
                    .bufferSize(KERNEL_BUFFER)
                    .immediateMode(true)
                    .timeoutMillis(TICK_MILLIS)
                    .direction(PcapHandle.PcapDirection.IN)
                    .promiscuousMode(promiscuous ? PromiscuousMode.PROMISCUOUS : PromiscuousMode.NONPROMISCUOUS)
                    .build();
            try {
                handle.setFilter(FILTER, BpfProgram.BpfCompileMode.OPTIMIZE);
            } catch (PcapNativeException | NotOpenException e) {
                handle.close();
                throw e;
            }
            return new PcapPort(name, handle);
        } catch (PcapNativeException | NotOpenException e) {
            throw new IOException(
                    isDenial(e)
                            ? "raw Ethernet on " + name + " needs the capability CAP_NET_RAW; run as root, or grant it"
                                    + " (systemd: AmbientCapabilities=CAP_NET_RAW; Docker: --cap-add NET_RAW)"
                            : "cannot open " + name + " for raw Ethernet: " + Stages.describe(e),
                    e);
        } catch (LinkageError e) {
            throw new IOException(
                    "raw Ethernet needs libpcap; install it (Debian: apt install libpcap0.8; Fedora: dnf install libpcap)",
                    e);
        }
    }

    private static boolean isDenial(Exception failure) {
        Integer code = failure instanceof PcapNativeException e ? e.getReturnCode() : null;
        return code != null && (code == PCAP_ERROR_PERM_DENIED || code == PCAP_ERROR_PROMISC_PERM_DENIED);
    }

    @Override
    public void start(Executor loop, Consumer<byte[]> onFrame, Runnable onSendFailed, Consumer<Exception> onBroken) {
        sendFailed = () -> loop.execute(onSendFailed);
        THREADS.newThread(() -> read(loop, onFrame, onBroken)).start();
    }

    private void read(Executor loop, Consumer<byte[]> onFrame, Consumer<Exception> onBroken) {
        while (!closed) {
            try {
                byte[] frame = handle.getNextRawPacketEx();
                // While the loop is behind, frames wait in the kernel's buffer, and past that are lost.
                roomOnLoop.acquireUninterruptibly();
                loop.execute(() -> {
                    roomOnLoop.release();
                    onFrame.accept(frame);
                });
            } catch (TimeoutException quiet) {
                // Before libpcap 1.10 this is the only way in which a read ends for close.
            } catch (EOFException | NotOpenException stopped) {
                return;
            } catch (PcapNativeException e) {
                loop.execute(() -> onBroken.accept(e));
                return;
            }
        }
    }

    @Override
    public boolean send(byte[] frame) {
        try {
            writer.execute(() -> write(frame));
            return true;
        } catch (RejectedExecutionException fullOrClosed) {
            return false;
        }
    }

    private void write(byte[] frame) {
        try {
            handle.sendPacket(frame);
        } catch (PcapNativeException | NotOpenException e) {
            sendFailed.run();
        }
    }

    /** With a socket on the port, which is never read, the kernel sends no "port unreachable". */
    @Override
    public void claim(InetAddress address) {
        if (claims.containsKey(address)) {
            return;
        }
        try {
            DatagramSocket socket = new DatagramSocket(Udp.ROCE_PORT, address);
            claims.put(address, socket);
            socket.setReceiveBufferSize(1);
        } catch (SocketException takenOrNotTheHosts) {
            // In neither case does the kernel answer.
        }
    }

    @Override
    public void unclaim(InetAddress address) {
        DatagramSocket socket = claims.remove(address);
        if (socket != null) {
            socket.close();
        }
    }

    @Override
    public void close() {
        closed = true;
        claims.values().forEach(DatagramSocket::close);
        writer.shutdown();
        // Closing waits for a send, which a paused link can hold for ever.
        Thread closer = THREADS.newThread(this::release);
        closer.start();
        try {
            closer.join(2L * CLOSE_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void release() {
        try {
            if (!writer.awaitTermination(CLOSE_MILLIS, TimeUnit.MILLISECONDS)) {
                writer.shutdownNow();
            }
            handle.breakLoop();
        } catch (InterruptedException | NotOpenException e) {
            Callbacks.report("cannot stop reading " + name, e);
        }
        roomOnLoop.release();
        handle.close();
    }
}

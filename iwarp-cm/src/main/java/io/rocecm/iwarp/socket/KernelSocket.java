package io.rocecm.iwarp.socket;

import io.netty.channel.nio.NioIoOps;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.Callbacks;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A connection in the kernel. TCP reports its error once, to whichever call comes first, and only a read's exception says
 * whether it was a reset. So reads come before writes.
 */
final class KernelSocket implements TcpSocket {
    private final KernelSockets sockets;
    private final SocketChannel channel;
    private final Watch watch;
    private final ServiceAddress local;
    private final ServiceAddress peer;
    private @Nullable Events events;
    private long notReadSince;
    private boolean inputOver;
    private boolean broken;

    KernelSocket(KernelSockets sockets, SocketChannel channel, Watch watch) throws IOException {
        this.sockets = sockets;
        this.channel = channel;
        this.watch = watch;
        local = ServiceAddress.of((InetSocketAddress) channel.getLocalAddress());
        peer = ServiceAddress.of((InetSocketAddress) channel.getRemoteAddress());
    }

    @Override
    public ServiceAddress local() {
        return local;
    }

    @Override
    public ServiceAddress peer() {
        return peer;
    }

    @Override
    public void start(Events listener) {
        events = listener;
        watch.onReady(this::onReady);
        setReading(true);
    }

    private Events events() {
        return Objects.requireNonNull(events);
    }

    private void onReady(NioIoOps ready) {
        try {
            if (ready.contains(NioIoOps.READ) && watch.wants(NioIoOps.READ)) {
                read();
            }
            if (ready.contains(NioIoOps.WRITE) && watch.wants(NioIoOps.WRITE)) {
                watch.want(NioIoOps.WRITE, false);
                events().writable();
            }
        } catch (RuntimeException | Error fault) { // The other connections go on.
            Callbacks.report("the connection with " + peer + " failed", fault);
            lose(fault, false);
        }
    }

    private void read() {
        ByteBuffer bytes = sockets.readBuffer.clear();
        try {
            inputOver = channel.read(bytes) < 0;
        } catch (IOException e) {
            lose(e, e instanceof SocketException);
            return;
        }
        if (inputOver) {
            setReading(false);
            events().finReceived();
        } else {
            events().received(bytes.flip());
        }
    }

    @Override
    public void setReading(boolean on) {
        if (watch.wants(NioIoOps.READ)) {
            notReadSince = sockets.loop().nanoTime();
        }
        watch.want(NioIoOps.READ, on && !inputOver && !broken);
    }

    @Override
    public void write(ByteBuffer bytes) {
        try {
            channel.write(bytes);
        } catch (IOException e) {
            writeFailed(e);
        }
    }

    @Override
    public void awaitWritable() {
        watch.want(NioIoOps.WRITE, !broken);
    }

    @Override
    public void shutdownOutput() {
        try {
            channel.shutdownOutput();
        } catch (IOException e) {
            writeFailed(e);
        }
    }

    /** A read would have told of a time-out, unless there has been none for as long as that takes. */
    private void writeFailed(IOException cause) {
        long deafFor = watch.wants(NioIoOps.READ) ? 0 : sockets.loop().nanoTime() - notReadSince;
        lose(cause, deafFor < sockets.options.patience().toNanos());
    }

    private void lose(Throwable cause, boolean reset) {
        if (broken) {
            return;
        }
        broken = true;
        watch.want(NioIoOps.READ_AND_WRITE, false);
        sockets.loop().execute(() -> {
            if (channel.isOpen() && reset) {
                events().resetReceived();
            } else if (channel.isOpen()) {
                events().failed(SocketEndings.lost(peer, cause));
            }
        });
    }

    @Override
    public void setTrafficClass(int trafficClass) {
        set(StandardSocketOptions.IP_TOS, trafficClass);
    }

    private void set(SocketOption<Integer> option, int value) {
        try {
            channel.setOption(option, value);
        } catch (IOException gone) {
            // The next read tells why.
        }
    }

    @Override
    public void close() {
        watch.close();
    }

    @Override
    public void reset() {
        set(StandardSocketOptions.SO_LINGER, 0);
        close();
    }
}

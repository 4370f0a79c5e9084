package io.rocecm.iwarp.socket;

import io.netty.channel.IoEventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.rocecm.api.ConnectionOptions;
import io.rocecm.api.Scheduler;
import io.rocecm.api.ServiceAddress;
import io.rocecm.api.internal.ThreadLoop;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;

/**
 * This host's TCP, on a thread of its own. Netty does the waiting, but we make the calls: the JDK gives no error numbers,
 * so which call failed is much of what tells one error from another.
 */
public final class KernelSockets implements Sockets {
    private static final int READ_BYTES = 64 << 10;

    final IoEventLoop netty = new MultiThreadIoEventLoopGroup(1, ThreadLoop.THREADS, NioIoHandler.newFactory()).next();
    final SocketOptions options;
    /** For all the sockets, which take turns. */
    final ByteBuffer readBuffer = ByteBuffer.allocate(READ_BYTES);

    private final ThreadLoop loop = new ThreadLoop(netty);

    public KernelSockets(SocketOptions options) {
        this.options = options;
    }

    @Override
    public Scheduler loop() {
        return loop;
    }

    @Override
    public Runnable connect(ServiceAddress peer, ConnectionOptions wishes, Caller caller) {
        KernelDialer dialer = new KernelDialer(this, peer, wishes, caller);
        loop.execute(dialer::dial);
        return dialer::giveUp;
    }

    @Override
    public Acceptor listen(ServiceAddress address) throws IOException {
        return new KernelAcceptor(this, address);
    }

    @Override
    public void await(CompletableFuture<?> future) {
        loop.await(future);
    }

    @Override
    public void close() {
        loop.close();
    }

    @Override
    public CompletableFuture<Void> closed() {
        return loop.terminated();
    }
}

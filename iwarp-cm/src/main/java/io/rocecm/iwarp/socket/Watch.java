package io.rocecm.iwarp.socket;

import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.nio.NioIoEvent;
import io.netty.channel.nio.NioIoHandle;
import io.netty.channel.nio.NioIoOps;
import io.rocecm.api.internal.Callbacks;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Has the loop wait for one channel, which it owns. */
final class Watch implements NioIoHandle {
    private final SelectableChannel channel;
    private @Nullable IoRegistration registration;
    private Consumer<NioIoOps> onReady = ready -> {};
    private NioIoOps wanted = NioIoOps.NONE;

    Watch(SelectableChannel channel) {
        this.channel = channel;
    }

    /** On the loop, where Netty does it at once. The channel must not block. */
    void register(IoEventLoop netty) {
        registration = netty.register(this).syncUninterruptibly().getNow();
    }

    void onReady(Consumer<NioIoOps> action) {
        onReady = action;
    }

    void want(NioIoOps operation, boolean on) {
        wanted = on ? wanted.with(operation) : wanted.without(operation);
        if (registration != null && registration.isValid()) {
            registration.submit(wanted);
        }
    }

    boolean wants(NioIoOps operation) {
        return channel.isOpen() && wanted.contains(operation);
    }

    @Override
    public SelectableChannel selectableChannel() {
        return channel;
    }

    @Override
    public void handle(IoRegistration ours, IoEvent event) {
        onReady.accept(((NioIoEvent) event).ops());
    }

    @Override
    public void close() {
        IoRegistration leaving = registration;
        registration = null;
        if (leaving != null) {
            leaving.cancel();
        }
        try {
            channel.close();
        } catch (IOException e) {
            Callbacks.report("a socket could not be closed", e);
        }
    }
}

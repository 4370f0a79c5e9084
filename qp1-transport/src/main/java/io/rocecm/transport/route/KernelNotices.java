package io.rocecm.transport.route;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.rocecm.api.internal.Callbacks;
import java.io.IOException;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * A daemon thread that sleeps until Linux announces a change to an interface or an address. The notices are not parsed:
 * some may be lost, so the tables have to be read anyway.
 */
final class KernelNotices implements HostTables.Watch {
    private static final ThreadFactory THREADS = new DefaultThreadFactory("rocecm-links", true);
    private static final int RTMGRP_LINK = 1;
    private static final int RTMGRP_IPV4_IFADDR = 0x10;
    private static final int RTMGRP_IPV6_IFADDR = 0x100;

    /** Set only while its descriptor is open. */
    private NativeSocket.@Nullable Bell bell;

    private volatile boolean closed;

    private KernelNotices() {}

    static KernelNotices start(Runnable onChange) {
        KernelNotices notices = new KernelNotices();
        THREADS.newThread(() -> notices.run(onChange)).start();
        return notices;
    }

    private void run(Runnable onChange) {
        try (NativeSocket socket = new NativeSocket(NativeSocket.AF_NETLINK);
                NativeSocket.Bell open = new NativeSocket.Bell()) {
            socket.join(RTMGRP_LINK | RTMGRP_IPV4_IFADDR | RTMGRP_IPV6_IFADDR);
            hang(open);
            try {
                while (!closed) {
                    onChange.run();
                    socket.skipNext(open);
                }
            } finally {
                hang(null);
            }
        } catch (IOException e) {
            Callbacks.report("changes to this host's interfaces and addresses will go unnoticed", e);
        }
    }

    private synchronized void hang(NativeSocket.@Nullable Bell current) {
        bell = current;
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (bell != null) {
            bell.ring();
        }
    }
}

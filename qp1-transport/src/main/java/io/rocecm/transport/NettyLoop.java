package io.rocecm.transport;

import io.netty.util.concurrent.EventExecutor;
import io.rocecm.api.internal.ThreadLoop;

/** The real loop that both protocols use, under this package's name for it. */
final class NettyLoop extends ThreadLoop implements Loop {
    NettyLoop(EventExecutor netty) {
        super(netty);
    }
}

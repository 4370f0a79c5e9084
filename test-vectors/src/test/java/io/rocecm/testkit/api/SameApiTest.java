package io.rocecm.testkit.api;

import io.rocecm.api.Endpoint;
import io.rocecm.api.QueuePairPort;
import io.rocecm.iwarp.IwarpEndpoint;
import io.rocecm.iwarp.MemoryTcp;
import io.rocecm.transport.Loop;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Nested;

/** One suite for both protocols, on real sockets and in memory. Only the line that opens an endpoint differs. */
class SameApiTest {
    @Nested
    class OnRoce extends EndpointContract {
        @Override
        Endpoint open(QueuePairPort device) throws IOException {
            return RoceEndpoint.builder(UdpTransport.open()).device(device).open();
        }
    }

    @Nested
    class OnIwarp extends EndpointContract {
        @Override
        Endpoint open(QueuePairPort device) {
            return IwarpEndpoint.builder().device(device).open();
        }
    }

    @Nested
    class OnIwarpInMemory extends EndpointContract {
        @AutoClose
        private final Loop loop = Loop.start();

        private final MemoryTcp network = new MemoryTcp(loop, loop::await);

        @Override
        Endpoint open(QueuePairPort device) {
            return IwarpEndpoint.builder().network(network).device(device).open();
        }
    }
}

package io.rocecm.testkit.api;

import io.rocecm.api.Endpoint;
import io.rocecm.api.QueuePairPort;
import io.rocecm.iwarp.IwarpEndpoint;
import io.rocecm.transport.RoceEndpoint;
import io.rocecm.transport.UdpTransport;
import java.io.IOException;
import org.junit.jupiter.api.Nested;

/** One suite for both protocols, on real sockets. Only the line that opens an endpoint differs. */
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
}

package io.rocecm.iwarp.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.api.EndReason;
import io.rocecm.api.ServiceAddress;
import java.net.BindException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TcpErrorsTest {
    private static EndReason reason(Exception failure) {
        return TcpErrors.connecting(failure, ServiceAddress.parse("127.0.0.1:7471"), Optional.empty())
                .reason();
    }

    @Test
    void eachFailureToConnectHasItsOwnReason() {
        assertThat(reason(new ConnectException("Connection refused"))).isEqualTo(EndReason.NO_LISTENER);
        assertThat(reason(new ConnectException("Connection timed out"))).isEqualTo(EndReason.UNREACHABLE);
        assertThat(reason(new NoRouteToHostException("No route to host"))).isEqualTo(EndReason.NO_ROUTE);
        assertThat(reason(new BindException("Address already in use"))).isEqualTo(EndReason.ADDRESS_UNAVAILABLE);
        assertThat(reason(new SocketException("Connection reset by peer"))).isEqualTo(EndReason.PEER_RESET);
    }
}

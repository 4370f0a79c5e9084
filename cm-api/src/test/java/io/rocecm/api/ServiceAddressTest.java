package io.rocecm.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.InetAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServiceAddressTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            192.0.2.1:7471                 | 192.0.2.1:7471
            ' 192.0.2.1:1 '                | 192.0.2.1:1
            [2001:DB8:0:0:0:0:0:1]:65535   | [2001:db8::1]:65535
            [::]:1                         | [::]:1
            [::1]:1                        | [::1]:1
            [1::]:1                        | [1::]:1
            [1:0:0:2:0:0:0:3]:1            | [1:0:0:2::3]:1
            [1:0:0:2:3:0:0:4]:1            | [1::2:3:0:0:4]:1
            [1:0:2:3:4:5:6:10]:1           | [1:0:2:3:4:5:6:10]:1
            [fe80::1%1]:1                  | [fe80::1%1]:1
            [::ffff:192.0.2.1]:1           | 192.0.2.1:1
            192.0.2.1:0x0000000001061D2F   | 192.0.2.1:7471
            192.0.2.1:0xFFFF000000000001   | 192.0.2.1:0xffff000000000001
            """)
    void readsWhatPeopleTypeAndWritesTheShortForm(String typed, String written) {
        ServiceAddress address = ServiceAddress.parse(typed);
        assertThat(address).hasToString(written).isEqualTo(ServiceAddress.parse(written));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            192.0.2.1        | has no port
            [::1]            | has no port
            ::1:7471         | is ambiguous
            :7471            | the host is missing
            192.0.2.1:0      | 1 to 65535
            192.0.2.1:65536  | 1 to 65535
            192.0.2.1:http   | 1 to 65535
            192.0.2.1:0x1d2f | 16 hex digits
            192.0.2:1        | not an IPv4 address
            192.0.2.256:1    | not an IPv4 address
            192.0.2.010:1    | leading zeros
            [fe80::1]:1      | needs its interface
            [1::2::3]:1      | bad address
            """)
    void namesWhatIsWrong(String typed, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ServiceAddress.parse(typed))
                .withMessageContaining(message);
    }

    @Test
    void aPortIsAServiceIdInTheTcpPortSpace() {
        assertThat(ServiceAddress.wildcard(7174).serviceId()).isEqualTo(0x0106_1C06L);
        assertThat(new ServiceAddress(InetAddress.getLoopbackAddress(), 0x0111_1C06L).port())
                .isEmpty();
    }
}

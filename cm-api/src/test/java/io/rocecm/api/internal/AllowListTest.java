package io.rocecm.api.internal;

import static io.rocecm.api.internal.AddressText.parse;
import static io.rocecm.api.internal.AllowList.EVERYONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllowListTest {
    private static InetAddress mapped(String hex) throws UnknownHostException {
        return Inet6Address.getByAddress(null, HexFormat.of().parseHex("00000000000000000000ffff" + hex), 0);
    }

    @ParameterizedTest
    @CsvSource({
        "192.0.2.64, 27, 192.0.2.64, true",
        "192.0.2.64, 27, 192.0.2.95, true",
        "192.0.2.64, 27, 192.0.2.96, false",
        "192.0.2.64, 27, 192.0.2.63, false",
        "192.0.2.7, 32, 192.0.2.7, true",
        "192.0.2.7, 32, 192.0.2.6, false",
        "0.0.0.0, 0, 203.0.113.1, true",
        "0.0.0.0, 0, ::1, false",
        "::, 0, 203.0.113.1, false",
        "2001:db8::, 33, 2001:db8:7fff::1, true",
        "2001:db8::, 33, 2001:db8:8000::1, false",
        "fe80::%1, 64, fe80::5%2, true"
    })
    void aNetworkHoldsItsHosts(String network, int prefixLength, String peer, boolean allowed) {
        assertThat(EVERYONE.with(parse(network), prefixLength).allows(parse(peer)))
                .isEqualTo(allowed);
    }

    @Test
    void networksAddUpAndLeaveTheOldListAlone() {
        AllowList one = EVERYONE.with(parse("192.0.2.0"), 24);
        AllowList two = one.with(parse("::1"), 128);
        assertThat(two.allows(parse("192.0.2.1")) && two.allows(parse("::1"))).isTrue();
        assertThat(one.allows(parse("::1"))).isFalse();
        assertThat(EVERYONE.allows(parse("::2"))).isTrue();
    }

    @Test
    void aMappedAddressIsIpv4() throws Exception {
        assertThat(EVERYONE.with(parse("192.0.2.0"), 24).allows(mapped("c0000209")))
                .isTrue();
        AllowList list = EVERYONE.with(mapped("c0000200"), 120);
        assertThat(list.allows(parse("192.0.2.9"))).isTrue();
        assertThat(list.allows(parse("192.0.3.9"))).isFalse();
    }

    @Test
    void aBadNetworkIsNamed() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> EVERYONE.with(parse("192.0.2.9"), 24))
                .withMessage("192.0.2.9/24 has host bits set: the network is 192.0.2.0/24");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> EVERYONE.with(parse("192.0.2.0"), 33))
                .withMessage("the prefix length of 192.0.2.0 is 33, but must be 0 to 32");
    }
}

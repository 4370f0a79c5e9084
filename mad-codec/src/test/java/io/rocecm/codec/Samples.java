package io.rocecm.codec;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.NetUtil;
import io.rocecm.codec.cm.Mad;
import io.rocecm.codec.cm.Rtu;
import io.rocecm.codec.frame.Frame;
import io.rocecm.codec.frame.FrameBuilder;
import java.net.InetAddress;
import java.util.HexFormat;

/** Values that several tests share. The addresses are only ever written into bytes. */
final class Samples {
    static final InetAddress V4_A = address("192.0.2.1");
    static final InetAddress V4_B = address("192.0.2.2");
    static final InetAddress V6_A = address("2001:db8::1");
    static final InetAddress V6_B = address("2001:db8::2");
    static final Mac MAC_A = Mac.of(0x02000000000AL);
    static final Mac MAC_B = Mac.of(0x02000000000BL);
    static final Mad RTU = Mad.of(
            1, Rtu.builder().localCommId(0x11111111).remoteCommId(0x22222222).build());

    private Samples() {}

    static InetAddress address(String text) {
        return NetUtil.createInetAddressFromIpAddressString(text);
    }

    static byte[] hex(String text) {
        return HexFormat.of().parseHex(text.replaceAll("\\s", ""));
    }

    static FrameBuilder rtuOverIpv4() {
        return Frame.builder().addresses(V4_A, V4_B).mad(RTU);
    }

    static FrameBuilder rtuOverIpv6() {
        return Frame.builder().addresses(V6_A, V6_B).mad(RTU);
    }

    static <T> DecodeError errorOf(Decoded<T> decoded) {
        assertThat(decoded).isInstanceOf(Decoded.Failure.class);
        return ((Decoded.Failure<T>) decoded).error();
    }
}

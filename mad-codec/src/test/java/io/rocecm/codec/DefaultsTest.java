package io.rocecm.codec;

import static io.rocecm.codec.Samples.hex;
import static org.assertj.core.api.Assertions.assertThat;

import io.rocecm.codec.cm.ClassPortInfo;
import io.rocecm.codec.cm.IpCmHeader;
import io.rocecm.codec.cm.MadHeader;
import io.rocecm.codec.cm.SidrReq;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Grh;
import io.rocecm.codec.frame.Lrh;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.nvme.NvmeAccept;
import io.rocecm.codec.nvme.NvmeReject;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** What each builder gives before anything is set. */
class DefaultsTest {
    @Test
    void headersStartAsThoseOfACmFrame() {
        assertStartsAs(Udp.builder(), "c000 12b7");
        assertStartsAs(Lrh.builder(), "0002");
        assertStartsAs(Grh.builder(), "60000000 0000 1b");
        assertStartsAs(Aeth.builder(), "1f");
        assertStartsAs(MadHeader.builder(), "01070203");
        assertStartsAs(IpCmHeader.builder(), "0040");
    }

    @Test
    void messagesStartBlankButForTheirVersionsAndPartition() {
        assertStartsAs(ClassPortInfo.builder(), "0102");
        assertStartsAs(SidrReq.builder(), "00000000 ffff");
        assertStartsAs(NvmeAccept.builder(), "00");
        assertStartsAs(NvmeReject.builder(), "00");
    }

    private static void assertStartsAs(AbstractBuilder<?, ?> builder, String start) {
        View view = builder.build();
        assertThat(view.toBytes())
                .isEqualTo(Arrays.copyOf(hex(start), view.layout().size()));
    }
}

package io.rocecm.codec;

import static io.rocecm.codec.Samples.V4_A;
import static io.rocecm.codec.Samples.V4_B;
import static io.rocecm.codec.Samples.V6_A;
import static io.rocecm.codec.Samples.V6_B;

import io.rocecm.codec.cm.Gid;
import io.rocecm.codec.frame.Aeth;
import io.rocecm.codec.frame.Bth;
import io.rocecm.codec.frame.Deth;
import io.rocecm.codec.frame.Ethernet;
import io.rocecm.codec.frame.Grh;
import io.rocecm.codec.frame.Ipv4;
import io.rocecm.codec.frame.Ipv6;
import io.rocecm.codec.frame.Lrh;
import io.rocecm.codec.frame.Reth;
import io.rocecm.codec.frame.Udp;
import io.rocecm.codec.frame.Vlan;
import io.rocecm.codec.nvme.NvmeAccept;
import io.rocecm.codec.nvme.NvmeReject;
import io.rocecm.codec.nvme.NvmeRequest;
import io.rocecm.codec.nvme.NvmeStatus;
import org.junit.jupiter.api.Test;

/** Every field of every header has its own value here, and the bytes were worked out apart from the codec. */
class HeaderVectorsTest {
    private static final String V6_ADDRESSES = "20010db8000000000000000000000001 20010db8000000000000000000000002";

    @Test
    void ethernet() throws Exception {
        new Vector(bytes -> Ethernet.decode(bytes, 0).orElseThrow(), "f10203040506 e21213141516 86dd")
                .with("destination", Mac.of(0xF10203040506L))
                .with("source", Mac.of(0xE21213141516L))
                .with("etherType", 0x86DD)
                .check();
    }

    @Test
    void vlan() throws Exception {
        new Vector(bytes -> Vlan.decode(bytes, 0).orElseThrow(), "b923 0800")
                .with("priority", 5)
                .with("dropEligible", true)
                .with("id", 0x923)
                .with("etherType", 0x0800)
                .check();
    }

    @Test
    void ipv4() throws Exception {
        new Vector(bytes -> Ipv4.decode(bytes, 0).orElseThrow(), "45 a2 8134 9192 7123 c0 11 b1b2 c0000201 c0000202")
                .with("version", 4)
                .with("headerLength", 5)
                .with("trafficClass", 0xA2)
                .with("totalLength", 0x8134)
                .with("identification", 0x9192)
                .with("dontFragment", true)
                .with("moreFragments", true)
                .with("fragmentOffset", 0x1123)
                .with("hopLimit", 0xC0)
                .with("protocol", 17)
                .with("checksum", 0xB1B2)
                .with("source", V4_A)
                .with("destination", V4_B)
                .check();
    }

    @Test
    void ipv6() throws Exception {
        new Vector(bytes -> Ipv6.decode(bytes, 0).orElseThrow(), "6a391235 8120 11 c0" + V6_ADDRESSES)
                .with("version", 6)
                .with("trafficClass", 0xA3)
                .with("flowLabel", 0x91235)
                .with("payloadLength", 0x8120)
                .with("protocol", 17)
                .with("hopLimit", 0xC0)
                .with("source", V6_A)
                .with("destination", V6_B)
                .check();
    }

    @Test
    void udp() throws Exception {
        new Vector(bytes -> Udp.decode(bytes, 0).orElseThrow(), "c123 12b7 8120 a1a2")
                .with("sourcePort", 0xC123)
                .with("destinationPort", 4791)
                .with("length", 0x8120)
                .with("checksum", 0xA1A2)
                .check();
    }

    @Test
    void bth() throws Exception {
        new Vector(bytes -> Bth.decode(bytes, 0).orElseThrow(), "a4 e9 9112 c0 a12223 80 b13233")
                .with("opcode", 0xA4)
                .with("solicited", true)
                .with("migrationRequest", true)
                .with("padCount", 2)
                .with("version", 9)
                .with("partitionKey", 0x9112)
                .with("fecn", true)
                .with("becn", true)
                .with("destinationQp", 0xA12223)
                .with("ackRequest", true)
                .with("psn", 0xB13233)
                .check();
    }

    @Test
    void deth() throws Exception {
        new Vector(bytes -> Deth.decode(bytes, 0).orElseThrow(), "81020304 00 911213")
                .with("queueKey", 0x81020304)
                .with("sourceQp", 0x911213)
                .check();
    }

    @Test
    void reth() throws Exception {
        new Vector(bytes -> Reth.decode(bytes, 0).orElseThrow(), "f102030405060708 91121314 a1222324")
                .with("virtualAddress", 0xF102030405060708L)
                .with("remoteKey", 0x91121314)
                .with("length", 0xA1222324)
                .check();
    }

    @Test
    void aeth() throws Exception {
        new Vector(bytes -> Aeth.decode(bytes, 0).orElseThrow(), "61 911213")
                .with("syndrome", 0x61)
                .with("msn", 0x911213)
                .check();
    }

    @Test
    void grh() throws Exception {
        new Vector(bytes -> Grh.decode(bytes, 0).orElseThrow(), "6a391235 8120 1b c0" + V6_ADDRESSES)
                .with("version", 6)
                .with("trafficClass", 0xA3)
                .with("flowLabel", 0x91235)
                .with("payloadLength", 0x8120)
                .with("nextHeader", 0x1B)
                .with("hopLimit", 0xC0)
                .with("sourceGid", Gid.of(V6_A))
                .with("destinationGid", Gid.of(V6_B))
                .check();
    }

    @Test
    void lrh() throws Exception {
        new Vector(bytes -> Lrh.decode(bytes, 0).orElseThrow(), "d9 b3 9112 0523 a132")
                .with("virtualLane", 13)
                .with("version", 9)
                .with("serviceLevel", 11)
                .with("nextHeader", 3)
                .with("destinationLid", 0x9112)
                .with("packetLength", 0x523)
                .with("sourceLid", 0xA132)
                .check();
    }

    @Test
    void nvmeIsLittleEndian() throws Exception {
        new Vector(bytes -> NvmeRequest.decode(bytes).orElseThrow(), "0181 1292 23a3 34b4 45c5" + "00".repeat(22))
                .with("format", 0x8101)
                .with("queueId", 0x9212)
                .with("hostReceiveQueueSize", 0xA323)
                .with("hostSendQueueSize", 0xB434)
                .with("controllerId", 0xC545)
                .check();
        new Vector(bytes -> NvmeAccept.decode(bytes).orElseThrow(), "0181 1292" + "00".repeat(28))
                .with("format", 0x8101)
                .with("controllerReceiveQueueSize", 0x9212)
                .check();
        new Vector(bytes -> NvmeReject.decode(bytes).orElseThrow(), "0181 0600")
                .with("format", 0x8101)
                .with("status", NvmeStatus.NO_RESOURCES)
                .check();
    }
}

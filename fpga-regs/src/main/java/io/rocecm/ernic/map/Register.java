package io.rocecm.ernic.map;

import static io.rocecm.ernic.map.Register.Access.OVERRIDE;
import static io.rocecm.ernic.map.Register.Access.READ_ONLY;
import static io.rocecm.ernic.map.Register.Access.READ_WRITE;
import static io.rocecm.ernic.map.Register.Access.WRITE_ONE_TO_CLEAR;
import static io.rocecm.ernic.map.Register.Block.BITMAP;
import static io.rocecm.ernic.map.Register.Block.GLOBAL;
import static io.rocecm.ernic.map.Register.Block.QUEUE_PAIR;
import static io.rocecm.ernic.map.Register.Block.REGION;

import io.rocecm.ernic.Generation;

/**
 * Every register, with its offset in its block: one for all generations, or one each for V1, V3 and V4, where -1 means
 * that it does not exist. Names without an underscore follow the product guide; the others are ours.
 */
public enum Register {
    XRNICCONF(GLOBAL, READ_WRITE, 0x000),
    XRNICADCONF(GLOBAL, READ_WRITE, 0x004),
    PFC_SETUP_1(GLOBAL, READ_WRITE, -1, 0x008, 0x008),
    PFC_SETUP_2(GLOBAL, READ_WRITE, -1, 0x00C, 0x00C),
    MACXADDLSB(GLOBAL, READ_WRITE, 0x010),
    MACXADDMSB(GLOBAL, READ_WRITE, 0x014),
    PFC_SETUP_3(GLOBAL, READ_WRITE, -1, 0x018, 0x018),
    IPV6XADD1(GLOBAL, READ_WRITE, 0x020),
    IPV6XADD2(GLOBAL, READ_WRITE, 0x024),
    IPV6XADD3(GLOBAL, READ_WRITE, 0x028),
    IPV6XADD4(GLOBAL, READ_WRITE, 0x02C),
    TX_HEADER_BASE(GLOBAL, READ_WRITE, 0x030, -1, -1),
    TX_HEADER_SIZE(GLOBAL, READ_WRITE, 0x038, -1, -1),
    TX_SGL_BASE(GLOBAL, READ_WRITE, 0x040, -1, -1),
    QP_COUNT(GLOBAL, READ_WRITE, -1, -1, 0x044),
    TX_SGL_SIZE(GLOBAL, READ_WRITE, 0x048, -1, -1),
    BYPASS_BASE(GLOBAL, READ_WRITE, 0x050, -1, -1),
    BYPASS_SIZE(GLOBAL, READ_WRITE, 0x058, -1, -1),
    BYPASS_WPTR(GLOBAL, READ_WRITE, 0x05C, -1, -1),
    ERRBUFBA(GLOBAL, READ_WRITE, 0x060),
    ERRBUFBAMSB(GLOBAL, READ_WRITE, -1, 0x064, 0x064),
    ERRBUFSZ(GLOBAL, READ_WRITE, 0x068),
    ERRBUFWPTR(GLOBAL, READ_ONLY, 0x06C),
    IPV4XADD(GLOBAL, READ_WRITE, 0x070),
    OUT_ERRQ_BASE(GLOBAL, READ_WRITE, 0x078),
    OUT_ERRQ_BASE_MSB(GLOBAL, READ_WRITE, -1, 0x07C, 0x07C),
    OUT_ERRQ_SIZE(GLOBAL, READ_WRITE, 0x080),
    OUT_ERRQ_WPTR(GLOBAL, READ_WRITE, 0x084),
    IPKTERRQBA(GLOBAL, READ_WRITE, 0x088),
    IPKTERRQBAMSB(GLOBAL, READ_WRITE, -1, 0x08C, 0x08C),
    IPKTERRQSZ(GLOBAL, READ_WRITE, 0x090),
    IPKTERRQWPTR(GLOBAL, READ_ONLY, 0x094),
    DATBUFBA(GLOBAL, READ_WRITE, 0x0A0),
    DATBUFBAMSB(GLOBAL, READ_WRITE, -1, 0x0A4, 0x0A4),
    DATBUFSZ(GLOBAL, READ_WRITE, 0x0A8),
    CON_IO_CONF(GLOBAL, READ_WRITE, 0x0AC),
    RESPERRPKTBA(GLOBAL, READ_WRITE, 0x0B0),
    RESPERRPKTBAMSB(GLOBAL, READ_WRITE, -1, 0x0B4, 0x0B4),
    RESPERRSZ(GLOBAL, READ_WRITE, 0x0B8),
    RESPERRSZMSB(GLOBAL, READ_WRITE, -1, 0x0BC, 0x0BC),
    PACKETS_IN(GLOBAL, READ_ONLY, 0x100),
    INAMPKTCNT(GLOBAL, READ_ONLY, 0x104),
    PACKETS_OUT(GLOBAL, READ_ONLY, 0x108),
    OUTAMPKTCNT(GLOBAL, READ_ONLY, 0x10C),
    LSTINPKT(GLOBAL, READ_ONLY, 0x110),
    LSTOUTPKT(GLOBAL, READ_ONLY, 0x114),
    ININVDUPCNT(GLOBAL, READ_ONLY, 0x118),
    NAK_IN_STATUS(GLOBAL, READ_ONLY, 0x11C),
    RNR_OUT_STATUS(GLOBAL, READ_ONLY, 0x120),
    WQE_ENGINE_STATUS(GLOBAL, READ_ONLY, 0x124),
    QP_MANAGER_STATUS(GLOBAL, READ_ONLY, 0x12C),
    INALLDRPPKTCNT(GLOBAL, READ_ONLY, 0x130),
    NAKS_IN(GLOBAL, READ_ONLY, 0x134),
    NAKS_OUT(GLOBAL, READ_ONLY, 0x138),
    RESPHNDSTS(GLOBAL, READ_ONLY, 0x13C),
    RETRY_COUNT(GLOBAL, READ_ONLY, -1, 0x140, 0x140),
    INTEN(GLOBAL, READ_WRITE, 0x180),
    INTSTS(GLOBAL, WRITE_ONE_TO_CLEAR, 0x184),

    RQINTSTS(BITMAP, WRITE_ONE_TO_CLEAR, 0x190),
    CQINTSTS(BITMAP, WRITE_ONE_TO_CLEAR, 0x1B0, 0x1B0, 0x290),
    CNP_STATUS(BITMAP, WRITE_ONE_TO_CLEAR, -1, 0x1D0, 0x390),

    QPCONF(QUEUE_PAIR, READ_WRITE, 0x00),
    QPADVCONF(QUEUE_PAIR, READ_WRITE, 0x04),
    RQBA(QUEUE_PAIR, READ_WRITE, 0x08),
    SQBA(QUEUE_PAIR, READ_WRITE, 0x10),
    CQBA(QUEUE_PAIR, READ_WRITE, 0x18),
    RQWPTRDBADD(QUEUE_PAIR, READ_WRITE, 0x20),
    RQWPTRDBADDMSB(QUEUE_PAIR, READ_WRITE, -1, 0x24, 0x24),
    CQDBADD(QUEUE_PAIR, READ_WRITE, 0x28),
    CQDBADDMSB(QUEUE_PAIR, READ_WRITE, -1, 0x2C, 0x2C),
    CQHEAD(QUEUE_PAIR, OVERRIDE, 0x30),
    RQCI(QUEUE_PAIR, READ_WRITE, 0x34),
    SQPI(QUEUE_PAIR, READ_WRITE, 0x38),
    QDEPTH(QUEUE_PAIR, READ_WRITE, 0x3C),
    SQPSN(QUEUE_PAIR, READ_WRITE, 0x40),
    LSTRQREQ(QUEUE_PAIR, READ_WRITE, 0x44),
    DESTQPCONF(QUEUE_PAIR, READ_WRITE, 0x48),
    TIMEOUTCONF(QUEUE_PAIR, READ_WRITE, 0x4C),
    MACDESADDLSB(QUEUE_PAIR, READ_WRITE, 0x50),
    MACDESADDMSB(QUEUE_PAIR, READ_WRITE, 0x54),
    IPDESADDR1(QUEUE_PAIR, READ_WRITE, 0x60),
    IPDESADDR2(QUEUE_PAIR, READ_WRITE, 0x64),
    IPDESADDR3(QUEUE_PAIR, READ_WRITE, 0x68),
    IPDESADDR4(QUEUE_PAIR, READ_WRITE, 0x6C),
    STATSSN(QUEUE_PAIR, READ_ONLY, 0x80),
    STATMSN(QUEUE_PAIR, OVERRIDE, 0x84),
    STATQP(QUEUE_PAIR, Access.MIXED, 0x88),
    STATCURSQPTR(QUEUE_PAIR, OVERRIDE, 0x8C),
    STATRESPSN(QUEUE_PAIR, READ_ONLY, 0x90),
    STATRQBUFCA(QUEUE_PAIR, OVERRIDE, 0x94),
    STATWQE(QUEUE_PAIR, READ_ONLY, 0x98),
    STATRQPIDB(QUEUE_PAIR, OVERRIDE, 0x9C),
    PD(QUEUE_PAIR, READ_WRITE, 0xB0),
    RQBAMSB(QUEUE_PAIR, READ_WRITE, -1, 0xC0, 0xC0),
    SQBAMSB(QUEUE_PAIR, READ_WRITE, -1, 0xC8, 0xC8),
    CQBAMSB(QUEUE_PAIR, READ_WRITE, -1, 0xD0, 0xD0),
    STATRQBUFCAMSB(QUEUE_PAIR, OVERRIDE, -1, 0xD8, 0xD8),

    MR_PD(REGION, READ_WRITE, 0x00),
    MR_VIRTUAL(REGION, READ_WRITE, 0x04),
    MR_VIRTUAL_MSB(REGION, READ_WRITE, 0x08),
    MR_BUS(REGION, READ_WRITE, 0x0C),
    MR_BUS_MSB(REGION, READ_WRITE, 0x10),
    MR_KEY(REGION, READ_WRITE, 0x14),
    MR_LENGTH(REGION, READ_WRITE, 0x18),
    MR_ACCESS(REGION, READ_WRITE, 0x1C);

    /** Says what a register's index counts. */
    public enum Block {
        /** There is one, with index 0. */
        GLOBAL,
        /** Consecutive global words with a bit for each queue pair: QP n is bit n % 32 of index n / 32. */
        BITMAP,
        /** The index is the QPN. */
        QUEUE_PAIR,
        /** The index is the entry of the memory-region table. */
        REGION
    }

    /** What a write does. */
    public enum Access {
        READ_WRITE,
        READ_ONLY,
        /** Read-only unless software override is on. */
        OVERRIDE,
        WRITE_ONE_TO_CLEAR,
        /** The low half is read-only. */
        MIXED
    }

    private final Block block;
    private final Access access;
    private final int v1;
    private final int v3;
    private final int v4;

    Register(Block block, Access access, int offset) {
        this(block, access, offset, offset, offset);
    }

    Register(Block block, Access access, int v1, int v3, int v4) {
        this.block = block;
        this.access = access;
        this.v1 = v1;
        this.v3 = v3;
        this.v4 = v4;
    }

    public Block block() {
        return block;
    }

    public Access access() {
        return access;
    }

    public boolean existsIn(Generation generation) {
        return offset(generation) >= 0;
    }

    int offset(Generation generation) {
        return switch (generation) {
            case V1 -> v1;
            case V3 -> v3;
            case V4 -> v4;
        };
    }
}

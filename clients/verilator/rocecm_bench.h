// Attaches a Verilator model to `rocecm ... --via sim:PATH`. docs/gateware.md shows how. C++14, on Linux.
#ifndef ROCECM_BENCH_H
#define ROCECM_BENCH_H

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <deque>
#include <fstream>
#include <functional>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a port's first byte lane must be its first byte in memory");

// The ports PREFIXtdata, PREFIXtkeep and so on, of an AXI-Stream that is `bytes` wide.
#define ROCECM_STREAM(top, prefix, bytes)                                                           \
    rocecm::Stream {                                                                                \
        bytes, (top).prefix##tdata, (top).prefix##tkeep, (top).prefix##tvalid, (top).prefix##tready, \
            (top).prefix##tlast                                                                     \
    }

// The ports PREFIXawaddr, PREFIXawvalid and so on, of an AXI-Lite slave.
#define ROCECM_AXI_LITE(top, prefix)                                                                             \
    rocecm::AxiLite {                                                                                            \
        (top).prefix##awaddr, (top).prefix##awvalid, (top).prefix##awready, (top).prefix##wdata,                 \
            (top).prefix##wstrb, (top).prefix##wvalid, (top).prefix##wready, (top).prefix##bresp,                \
            (top).prefix##bvalid, (top).prefix##bready, (top).prefix##araddr, (top).prefix##arvalid,             \
            (top).prefix##arready, (top).prefix##rdata, (top).prefix##rresp, (top).prefix##rvalid, (top).prefix##rready \
    }

namespace rocecm {

// One of the model's ports, of any width. `{}` is a port that the design lacks.
class Port {
public:
    Port() = default;

    template <class T, class = std::enable_if_t<!std::is_same<std::remove_const_t<T>, Port>::value>>
    Port(T &port) : bytes_(reinterpret_cast<uint8_t *>(&port)), size_(sizeof port) {}

    bool exists() const { return size_ != 0; }
    size_t size() const { return size_; }
    uint8_t &operator[](size_t byte) const { return bytes_[byte]; }
    bool bit(size_t index = 0) const { return bytes_[index / 8] >> index % 8 & 1; }

    // For tkeep and tready, which count as high in a design that lacks them.
    bool bit_or_absent(size_t index = 0) const { return !exists() || bit(index); }

    uint64_t get() const {
        uint64_t value = 0;
        for (size_t i = 0; i < size_ && i < 8; i++) value |= uint64_t{bytes_[i]} << 8 * i;
        return value;
    }

    void set(uint64_t value) const {
        for (size_t i = 0; i < size_; i++, value >>= 8) bytes_[i] = static_cast<uint8_t>(value);
    }

private:
    uint8_t *bytes_ = nullptr;
    size_t size_ = 0;
};

// An AXI-Stream of Ethernet frames, without preamble or FCS. It may lack tkeep and tready.
struct Stream {
    size_t bytes = 0;
    Port tdata, tkeep, tvalid, tready, tlast;
};

// An AXI-Lite slave of 32 or 64 bits. It may lack wstrb, bresp and rresp.
struct AxiLite {
    Port awaddr, awvalid, awready, wdata, wstrb, wvalid, wready, bresp, bvalid, bready;
    Port araddr, arvalid, arready, rdata, rresp, rvalid, rready;
};

namespace detail {

inline std::string hex(uint32_t value) {
    char text[9];
    std::snprintf(text, sizeof text, "%08x", value);
    return text;
}

// Lines to and from rocecm.
class Socket {
public:
    explicit Socket(const std::string &path) {
        sockaddr_un address{};
        address.sun_family = AF_UNIX;
        if (path.size() >= sizeof address.sun_path) throw std::runtime_error(path + " is too long for a socket");
        path.copy(address.sun_path, path.size());
        fd_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        // rocecm may still be starting.
        for (int tries = 1; connect(fd_, reinterpret_cast<sockaddr *>(&address), sizeof address) != 0; tries++) {
            int error = errno;
            if ((error != ENOENT && error != ECONNREFUSED) || tries == 3000) {
                close(fd_);
                throw std::runtime_error("no rocecm waits on " + path + ": " + std::strerror(error));
            }
            usleep(10000);
        }
    }

    Socket(const Socket &) = delete;
    Socket &operator=(const Socket &) = delete;
    ~Socket() { close(fd_); }

    // If rocecm has gone, the next read says so, after its last line.
    void write(const std::string &lines) {
        for (size_t done = 0; done < lines.size();) {
            ssize_t count = send(fd_, lines.data() + done, lines.size() - done, MSG_NOSIGNAL);
            if (count < 0 && errno != EINTR) return;
            if (count > 0) done += static_cast<size_t>(count);
        }
    }

    std::string read_line() {
        size_t end;
        while ((end = unread_.find('\n')) == std::string::npos) {
            char block[4096];
            ssize_t count = recv(fd_, block, sizeof block, 0);
            if (count > 0) unread_.append(block, static_cast<size_t>(count));
            else if (count == 0 || errno != EINTR) throw std::runtime_error("rocecm has gone");
        }
        std::string line = unread_.substr(0, end);
        unread_.erase(0, end + 1);
        return line;
    }

    bool is_readable() const {
        pollfd request{fd_, POLLIN, 0};
        return !unread_.empty() || poll(&request, 1, 0) > 0;
    }

private:
    int fd_;
    std::string unread_;
};

}  // namespace detail

// Clocks a model, and carries frames and register accesses between it and rocecm. Set the fields, and call run().
class Bench {
public:
    Stream to_design, from_design;
    AxiLite registers;      // for --device sim, write(), read() and replay()
    Port reset, reset_n;    // active high or low; with neither, rocecm's resets are ignored
    unsigned reset_cycles = 16;
    double stall = 0;       // the share of cycles in which the bench holds either stream back
    std::mt19937 random{1}; // chooses those cycles
    std::function<void()> after_reset;             // also called at the start; may set the design up
    std::function<void(uint64_t ps)> after_edge;   // may dump a waveform

    template <class Model>
    Bench(Model &model, Port clock, double period_ns)
        : clock_(clock), period_ps_(static_cast<uint64_t>(std::llround(period_ns * 1000))) {
        auto *context = model.contextp();
        double ticks_per_ps = std::pow(10, -12 - context->timeprecision());
        evaluate_ = [&model, context, ticks_per_ps](uint64_t ps) {
            context->time(static_cast<uint64_t>(static_cast<double>(ps) * ticks_per_ps));
            model.eval();
            if (context->gotFinish()) throw std::runtime_error("the design has called $finish");
        };
    }

    // Serves one rocecm command, and returns its exit status. If the bench itself fails, it says why and returns 2.
    int run(const std::string &socket_path) {
        try {
            check_settings();
            detail::Socket socket(socket_path);
            return converse(socket);
        } catch (const std::runtime_error &error) {
            std::fprintf(stderr, "bench: %s, at %llu ns\n", error.what(), static_cast<unsigned long long>(now_ns()));
            return 2;
        }
    }

    uint64_t now_ns() const { return now_ps_ / 1000; }

    // The three register methods throw std::runtime_error if the design refuses or never answers.
    void write(uint32_t offset, uint32_t value) {
        std::string what = "the write to " + detail::hex(offset);
        unsigned lane = lane_of(offset);
        registers.awaddr.set(offset);
        registers.wdata.set(uint64_t{value} << 8 * lane);
        registers.wstrb.set(0xFu << lane);
        transact({{registers.awvalid, registers.awready}, {registers.wvalid, registers.wready}},
                 {registers.bready, registers.bvalid}, registers.bresp, what);
    }

    uint32_t read(uint32_t offset) {
        unsigned lane = lane_of(offset);
        registers.araddr.set(offset);
        uint64_t word = transact({{registers.arvalid, registers.arready}}, {registers.rready, registers.rvalid},
                                 registers.rresp, "the read of " + detail::hex(offset));
        return static_cast<uint32_t>(word >> 8 * lane);
    }

    // Makes the writes that `--save-regs` has saved.
    void replay(const std::string &path) {
        std::ifstream file(path);
        if (!file) throw std::runtime_error("cannot read " + path);
        std::string line;
        for (int number = 1; std::getline(file, line); number++) {
            std::istringstream words(line.substr(line.compare(0, 3, "\xEF\xBB\xBF") == 0 ? 3 : 0));
            std::string keyword, more;
            uint32_t offset, value;
            if (!(words >> keyword)) continue;
            if (keyword != "write" || !(words >> std::hex >> offset >> value) || words >> more) {
                throw std::runtime_error(path + ":" + std::to_string(number) + " is not 'write OFFSET VALUE'");
            }
            write(offset, value);
        }
    }

private:
    static constexpr unsigned PATIENCE_CYCLES = 100000;
    static constexpr unsigned SETTLING_CYCLES = 1000;
    static constexpr unsigned CYCLES_BETWEEN_POLLS = 16384;
    static constexpr size_t LONGEST_FRAME = 65535;

    // The two wires of one AXI channel's handshake.
    struct Handshake {
        Port ours, theirs;
    };

    Port clock_;
    uint64_t period_ps_;
    uint64_t now_ps_ = 0;
    std::function<void(uint64_t)> evaluate_;
    std::deque<std::vector<uint8_t>> to_feed_;
    size_t fed_ = 0;
    bool offering_ = false;
    uint64_t refused_cycles_ = 0;
    std::string partial_, collected_;  // the hex of a frame that is leaving the design; the lines of those that have

    void check_settings() const {
        for (const Stream *stream : {&to_design, &from_design}) {
            // Verilator rounds a port's size up, so only a width that is far off can be told from it.
            if (stream->bytes > stream->tdata.size() || stream->bytes * 2 <= stream->tdata.size() ||
                (stream->tkeep.exists() && stream->bytes > stream->tkeep.size() * 8)) {
                throw std::runtime_error("to_design and from_design must be set, each with its width in bytes");
            }
        }
        if (period_ps_ < 2 || !(stall >= 0 && stall < 1)) {
            throw std::runtime_error("the clock needs a period, and stall must be at least 0 and below 1");
        }
    }

    int converse(detail::Socket &socket) {
        if (socket.read_line() != "rocecm-sim 1") throw std::runtime_error("the socket does not speak rocecm-sim 1");
        restart();
        end_turn(socket);
        while (true) {
            std::istringstream words(socket.read_line());
            std::string keyword, first, second;
            words >> keyword >> first >> second;
            if (keyword == "frame") {
                to_feed_.emplace_back();
                for (size_t i = 0; i < first.size(); i += 2) {
                    to_feed_.back().push_back(static_cast<uint8_t>(from_hex(first.substr(i, 2))));
                }
            } else if (keyword == "write") {
                write(from_hex(first), from_hex(second));
            } else if (keyword == "read") {
                socket.write("value " + detail::hex(read(from_hex(first))) + "\n");
            } else if (keyword == "reset") {
                if (reset.exists() || reset_n.exists()) restart();
            } else if (keyword == "wait") {
                wait(first == "forever" ? UINT64_MAX : std::stoull(first), socket);
                end_turn(socket);
            } else if (keyword == "end") {
                settle();
                return std::stoi(first);
            } else {
                throw std::runtime_error("rocecm has sent the unknown line '" + keyword + "'");
            }
        }
    }

    static uint32_t from_hex(const std::string &digits) { return static_cast<uint32_t>(std::stoul(digits, nullptr, 16)); }

    void end_turn(detail::Socket &socket) {
        socket.write(collected_ + "time " + std::to_string(now_ns()) + "\n");
        collected_.clear();
    }

    // rocecm speaks in our turn only when it has ended.
    void wait(uint64_t until_ns, const detail::Socket &socket) {
        for (unsigned cycles = 1; now_ns() < until_ns && collected_.empty(); cycles++) {
            cycle();
            if (cycles % CYCLES_BETWEEN_POLLS == 0 && socket.is_readable()) return;
        }
    }

    // Lets the design take rocecm's last frames, and act on them.
    void settle() {
        for (unsigned cycles = 0; !to_feed_.empty() && cycles < PATIENCE_CYCLES; cycles++) cycle();
        for (unsigned cycles = 0; cycles < SETTLING_CYCLES; cycles++) cycle();
    }

    void restart() {
        to_feed_.clear();
        fed_ = 0;
        offering_ = false;
        for (const Port &port : {registers.awvalid, registers.wvalid, registers.bready, registers.arvalid, registers.rready}) {
            port.set(0);
        }
        reset.set(1);
        reset_n.set(0);
        for (unsigned i = 0; i < reset_cycles; i++) cycle();
        reset.set(0);
        reset_n.set(1);
        partial_.clear();
        collected_.clear();
        cycle();
        if (after_reset) after_reset();
    }

    void cycle() {
        fall();
        rise();
    }

    // Drives the streams. Afterwards every port holds what the next rising edge will see.
    void fall() {
        if (!offering_ && !to_feed_.empty() && !stalls()) offer(to_feed_.front());
        to_design.tvalid.set(offering_);
        from_design.tready.set(!stalls());
        edge(false, period_ps_ / 2);
    }

    void rise() {
        refused_cycles_ = offering_ && !to_design.tready.bit_or_absent() ? refused_cycles_ + 1 : 0;
        if (refused_cycles_ == PATIENCE_CYCLES) {
            std::fprintf(stderr, "bench: the design has held tready low for %u cycles\n", PATIENCE_CYCLES);
        }
        if (offering_ && to_design.tready.bit_or_absent()) {
            offering_ = false;
            fed_ += to_design.bytes;
            if (fed_ >= to_feed_.front().size()) {
                to_feed_.pop_front();
                fed_ = 0;
            }
        }
        if (from_design.tvalid.bit() && from_design.tready.bit_or_absent()) collect();
        edge(true, period_ps_ - period_ps_ / 2);
    }

    void edge(bool level, uint64_t after_ps) {
        now_ps_ += after_ps;
        clock_.set(level);
        evaluate_(now_ps_);
        if (after_edge) after_edge(now_ps_);
    }

    bool stalls() { return stall > 0 && static_cast<double>(random()) < stall * std::mt19937::max(); }

    void offer(const std::vector<uint8_t> &frame) {
        size_t count = std::min(to_design.bytes, frame.size() - fed_);
        to_design.tdata.set(0);
        to_design.tkeep.set(0);
        for (size_t lane = 0; lane < count; lane++) {
            to_design.tdata[lane] = frame[fed_ + lane];
            if (to_design.tkeep.exists()) to_design.tkeep[lane / 8] |= static_cast<uint8_t>(1 << lane % 8);
        }
        to_design.tlast.set(fed_ + count == frame.size());
        offering_ = true;
    }

    void collect() {
        for (size_t lane = 0; lane < from_design.bytes; lane++) {
            if (from_design.tkeep.bit_or_absent(lane)) partial_ += detail::hex(from_design.tdata[lane]).substr(6);
        }
        if (partial_.size() > 2 * LONGEST_FRAME) throw std::runtime_error("the design has sent 64 KiB without tlast");
        if (from_design.tlast.bit() && !partial_.empty()) {
            collected_ += "frame " + partial_ + "\n";
            partial_.clear();
        }
    }

    unsigned lane_of(uint32_t offset) const {
        if (!registers.rdata.exists()) throw std::runtime_error("a register is accessed, but `registers` is not set");
        if (registers.araddr.size() < 4 && offset >> 8 * registers.araddr.size() != 0) {
            throw std::runtime_error("the offset " + detail::hex(offset) + " does not fit the address ports");
        }
        return offset % std::max<unsigned>(4, static_cast<unsigned>(registers.rdata.size()));
    }

    // Offers the requests together, since a slave may wait for both. Returns rdata as it was with the response.
    uint64_t transact(const std::vector<Handshake> &requests, Handshake response, Port code, const std::string &what) {
        for (const Handshake &request : requests) request.ours.set(1);
        response.ours.set(1);
        for (unsigned cycles = 0; cycles < PATIENCE_CYCLES; cycles++) {
            fall();
            std::vector<Port> taken;
            for (const Handshake &request : requests) {
                if (request.theirs.bit()) taken.push_back(request.ours);
            }
            bool answered = response.theirs.bit();
            uint64_t error = code.get(), data = registers.rdata.get();
            rise();
            for (const Port &valid : taken) valid.set(0);
            if (answered) {
                response.ours.set(0);
                if (error != 0) throw std::runtime_error(what + " got the AXI response " + std::to_string(error));
                return data;
            }
        }
        throw std::runtime_error(what + " got no answer in " + std::to_string(PATIENCE_CYCLES) + " cycles");
    }
};

}  // namespace rocecm

#endif

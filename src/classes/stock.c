#include "classes/stock.h"

/* From the formats of Linux 6.1 and 7.3. A value with no key has the kernel's field name. */
static const tt_stock_event stock_events[] = {
    /* Clocks, registers and buses */
    {"clk_set_parent*", "{name:word} {pname}"},
    {"clk_set_phase*", "{name} {phase:int}"},
    {"clk_set_duty_cycle*", "{name} {num:int}/{den:int}"},
    {"clk_set_rate_range", "{name} min {min:int} max {max:int}"},
    {"clk_set_m*", "{name} {rate:int}"},
    {"devres_log", "{devname:word} {op:word} {node:word} {name} ({size:int} bytes)"},
    {"regcache_drop_region", "{name} {from:int}-{to:int}"},
    {"regcache_sync", "{name} type={type} status={status}"},
    {"regmap_reg_*", "{name} reg={reg:hex} val={val:hex}"},
    {"regmap_bulk_*", "{name} reg={reg:hex} val={val}"},
    {"regmap_cache_*", "{name} flag={flag:int}"},
    {"regmap_hw_*", "{name} reg={reg:hex} count={count:int}"},
    {"regmap_async_write_start", "{name} reg={reg:hex} count={count:int}"},
    {"i2c_read", "i2c-{adapter_nr:int} #{msg_nr:int} a={addr:hex} f={flags:hex} l={len:int}"},
    {"i2c_result", "i2c-{adapter_nr:int} n={nr_msgs:int} ret={ret:int}"},
    {"i2c_*", "i2c-{adapter_nr:int} #{msg_nr:int} a={addr:hex} f={flags:hex} l={len:int} [{buf}]"},
    {"smbus_read", "i2c-{adapter_nr:int} a={addr:hex} f={flags:hex} c={command:hex} {protocol}"},
    {"smbus_result", "i2c-{adapter_nr:int} a={addr:hex} f={flags:hex} c={command:hex} "
                     "{protocol:word} {read_write:word} res={res:int}"},
    {"smbus_*", "i2c-{adapter_nr:int} a={addr:hex} f={flags:hex} c={command:hex} {protocol} "
                "l={len:int} [{buf}]"},
    {"qi_submit", "{type:word} {iommu:word}: {qw0:hex} {qw1:hex} {qw2:hex} {qw3:hex}"},
    {"rtc_alarm_irq_enable", "{enabled:word} RTC alarm IRQ ({err:int})"},
    {"rtc_irq_set_state", "{enabled:word} RTC 2^N Hz periodic IRQs ({err:int})"},
    {"dma_alloc*", .start = "", .hex = "dma_addr"},
    {"dma_free*", .start = "", .hex = "dma_addr"},
    {"dma_map_*", .start = "", .hex = "dma_addr phys_addr"},
    {"dma_unmap_*", .start = "", .hex = "dma_addr"},
    {"dma_sync_single_*", .start = "", .hex = "dma_addr"},
    {"swiotlb_bounced", .start = "dev_name: ", .hex = "dma_mask dev_addr"},
    {"xhci_urb_*", .start = "ep", .hex = "flags"},
    {"xhci_address_ctx",
     "ctx_64={ctx_64:int}, ctx_type={ctx_type:int}, ctx_dma=@{ctx_dma:hex}, ctx_va=@{ctx_va:word}"},
    {"xhci_dbg_*", "{msg}"},
    {"xhci_get_port_status", "port-{portnum:int}: {portsc}"},
    {"xhci_handle_port_status", "port-{portnum:int}: {portsc}"},
    {"xhci_hub_status_data", "port-{portnum:int}: {portsc}"},
    {"xhci_*", "vdev {vdev:word} ctx {in_ctx:hex} | {out_ctx:hex}"},

    /* Storage */
    {"btrfs_space_reservation", "{uuid:word}: {type}: {val:int} {reserve:word} {bytes:int}"},
    {"erofs_lookup", .start = "dev = ", .hex = "flags"},
    {"f2fs_direct_IO_enter", .start = "dev = ", .hex = "ki_flags ki_ioprio"},
    {"f2fs_fallocate", .start = "dev = ", .hex = "mode"},
    {"f2fs_filemap_fault", .start = "dev = ", .hex = "ret"},
    {"jbd2_write_superblock", "dev {dev:dev} write_flags {write_flags:hex}"},
    {"kyber_adjust", "{dev:dev} {domain:word} {depth:int}"},
    {"kyber_latency", "{dev:dev} {domain:word} {type:word} p{percentile:int} "
                      "{numerator:int}/{denominator:int} samples={samples:int}"},
    {"kyber_throttled", "{dev:dev} {domain:word}"},
    {"mm_filemap_fault", .start = "dev=", .hex = "ino"},
    {"mm_filemap_get_pages", .start = "dev=", .hex = "ino"},
    {"mm_filemap_map_pages", .start = "dev=", .hex = "ino"},
    {"mm_filemap_*", "dev {dev:dev} ino {ino:hex}"},
    {"page_cache_*", .start = "dev=", .hex = "ino"},
    {"wbt_step", "{name:word}: {msg}: step={step:int}, window={window:int}us,"},
    {"xfs_bmap_defer*", "dev {dev:word} op {op:int} agno {agno:bits} agbno {agbno:bits} owner "
                        "{owner:bits} {whichfork:word}"},
    {"xfs_trans_*", .start = "dev ", .hex = "trans"},
    {"fscache_access_cache", "C={C:hex} {why} r={r:int} a={a:int}"},
    {"fscache_access_volume", "V={V:hex} c={c:hex} {why} r={r:int} a={a:int}"},
    {"fscache_access", "c={c:hex} {why} r={r:int} a={a:int}"},
    {"fscache_active", "c={c:hex} {why} r={r:int} a={a:int} c={c_2:int}"},
    {"fscache_cache", "C={C:hex} {where} r={r:int}"},
    {"fscache_cookie", "c={c:hex} {where} r={r:int}"},
    {"fscache_volume", "V={V:hex} {where} u={u:int}"},
    {"fscache_*", .start = "c=", .hex = "c V f os sz"},
    {"netfs_read", "R={R:hex} {what} c={c:hex} ni={ni:hex} s={s:hex} {len:hex}"},
    {"netfs_rreq", "R={R:hex} {origin:word} {what} f={f:hex}"},
    {"netfs_rreq_ref", "R={R:hex} {what} r={r:int}"},
    {"netfs_sreq_ref", "R={R:hex}[{subreq:hex}] {what} r={r:int}"},
    {"netfs_sreq", "R={R:hex}[{index:int}] {source:word} {what} f={f:hex} s={s:hex} "
                   "{transferred:hex}/{len:hex} e={e:int}"},
    {"netfs_failure", "R={R:hex}[{index:int}] {source} f={f:hex} s={s:hex} "
                      "{transferred:hex}/{len:hex} {what} e={e:int}"},

    /* Networks */
    {"br_fdb_add", .start = "dev ", .hex = "nlh_flags ndm_flags"},
    {"fib_table_lookup", .start = "table ", .hex = "flags"},
    {"fib6_table_lookup", .start = "table ", .hex = "flags"},
    {"get_mapping_status", .start = "data_ack=", .hex = "csum"},
    {"mptcp_sendmsg_frag", .start = "data_ack=", .hex = "csum"},
    {"tcp_*", .start = "family=", .hex = "sock_cookie"},
    {"neigh_update",
     "family {family:int} dev {dev} lladdr {lladdr} flags {flags:hex} nud_state {nud_state:word} "
     "type {type:hex} dead {dead:int} refcnt {refcnt:int} primary_key4 {primary_key4} "
     "primary_key6 {primary_key6} confirmed {confirmed:int} updated {updated:int} used {used:int} "
     "new_lladdr {new_lladdr} new_state {new_state:word} update_flags {update_flags:hex} "
     "pid {pid:int}"},
    {"neigh_*", "family {family:int} dev {dev} lladdr {lladdr} flags {flags:hex} "
                "nud_state {nud_state:word} type {type:hex}"},

    /* The core kernel */
    {"error_report_end", "[{error_detector}] {id:hex}"},
    {"io_uring_link", "ring {ring:word}, request {request:word} linked after {target_req:word}"},
    {"io_uring_req_failed", .start = "ring ", .hex = "addr3"},
    {"io_uring_task_add", .start = "ring ", .hex = "mask"},
    {"io_uring_queue_async_work",
     "ring {ring:word}, request {request:word}, user_data {user_data:bits}, opcode {opcode:word}, "
     "flags {flags:bits}, {queue:word} queue, work {work:word}"},
    {"landlock_*",
     .start = "domain=", .hex = "domain parent peer_domain target_domain tracee_domain"},
    {"module_request", "{name:word}"}, /* the name may end in a newline */
    {"ma_write", "{fn}\tNode {node:word} ({min:int} {max:int}) range:{index:int}-{last:int} "
                 "piv ({piv:int}) val {val:word}"},
    {"ma_*", "{fn}\tNode: {node:word} ({min:int} {max:int}) range: {index:int}-{last:int}"},
    {"mm_khugepaged_collapse_file", .start = "mm=", .hex = "addr"},
    {"set_migration_p*", .start = "addr=", .hex = "addr pte pmd"},
    {"remove_migration_p*", .start = "addr=", .hex = "addr pte pmd"},
    {"signal_deliver", .start = "sig=", .hex = "sa_handler sa_flags"},
    {"sched_skip_vma_numa",
     .start = "numa_scan_offset=", .hex = "numa_scan_offset vm_start vm_end"},
    {"tmigr_connect_child_parent", .start = "group=", .hex = "childmask groupmask"},
    {"tmigr_connect_cpu_parent", .start = "cpu=", .hex = "childmask groupmask"},
    {"tmigr_group_set_cpu_*", .start = "group=", .hex = "active migrator childmask"},
    {"tmigr_update_events", .start = "child=", .hex = "child_active group_active"},

    /* Processors */
    {"arm_event", .start = "", .hex = "MPIDR MIDR"},
    {"extlog_mem_event", "{{{err_seq:int}}} {sev} error: {etype} physical addr: {pa:hex} "
                         "(mask lsb: {pa_mask_lsb:hex}) {data}FRU: {fru_id:word} {fru_text}"},
    {"mce_record", "CPU: {CPU:int}, MCGc/s: {mcgcap:hex}/{mcgstatus:hex}, MC{bank:int}: "
                   "{status:hex}, IPID: {IPID:hex}, ADDR/MISC/SYND: {addr:hex}/{misc:hex}/"
                   "{synd:hex}, RIP: {cs:hex}:<{ip:hex}>, TSC: {TSC:hex}, PROCESSOR: "
                   "{cpuvendor:int}:{cpuid:hex}, TIME: {TIME:int}, SOCKET: {SOCKET:int}, "
                   "APIC: {APIC:hex}"},
    {"rdpmc", "{msr:hex}, value {value:hex}"},
    {"read_msr", "{msr:hex}, value {value:hex}"},
    {"tlb_flush", "pages:{pages:int} reason:{reason} ({reason_code:int})"},
    {"write_msr", "{msr:hex}, value {value:hex}"},
    {"x86_fpu_*", .start = "x86/fpu: ", .hex = "xfeatures xcomp_bv"},

    /* KVM */
    {"kvm_apic_ipi", .start = "dst ", .hex = "dst"},
    {"kvm_apic*", .start = "apicid ", .hex = "apicid"},
    {"kvm_eoi", .start = "apicid ", .hex = "apicid"},
    {"kvm_pv_eoi", .start = "apicid ", .hex = "apicid"},
    {"kvm_ioapic_set_irq", "pin {pin:int} dst {dst:hex}"},
    {"kvm_ioapic_delayed_eoi_inj", .start = "dst ", .hex = "dst"},
    {"kvm_msi_set_irq", .start = "dst ", .hex = "dst"},
    {"kvm_exit",
     "vcpu {vcpu:int} reason {reason} rip {rip:bits} info1 {info1:bits} info2 {info2:bits}"},
    {"kvm_cpuid", "func {func:hex} idx {idx:hex} rax {rax:hex} rbx {rbx:hex} rcx {rcx:hex} "
                  "rdx {rdx:hex}, cpuid entry {found}"},
    {"kvm_cr", "cr_{rw:word} {cr:hex} = {val:hex}"},
    {"kvm_msr", "msr_{write:word} {ecx:hex} = {data:hex}"},
    {"kvm_emulate_insn", "{csbase:hex}:{rip:hex}:{insn} ({flags})"},
    {"kvm_hv_send_ipi*", .start = "vector ", .hex = "vector format"},
    {"kvm_hv_timer_state", "vcpu_id {vcpu_id:hex} hv_timer {hv_timer:hex}"},
    {"kvm_nested_intercepts", "cr_read: {cr_read:hex} cr_write: {cr_write:hex} excp: {excp:hex} "
                              "intercepts: {intercept1:hex} {intercept2:hex} {intercept3:hex}"},
    {"kvm_vcpu_wakeup", "{waited:word} time {ns:int} ns, polling {valid:word}"},
    {"kvm_vmgexit_*", .start = "vcpu ", .hex = "exit_reason exit_info1 exit_info2 ghcb_gpa"},
    {"kvm_rmp_fault", .start = "vcpu ", .hex = "gpa"},
    {"kvm_xen_hypercall", .start = "", .hex = "a5"},
    {"kvm_mmu_pagetable_walk", "addr {addr:hex} pferr {pferr:hex}"},
    {"kvm_mmu_walker_error", "pferr {pferr:hex}"},
    {"kvm_mmu_paging_element", "pte {pte:hex} level {level:int}"},
    {"kvm_mmu_set_spte", "gfn {gfn:hex} spte {spte:hex} ({access}) level {level:int} at {at:hex}"},
    {"kvm_mmu_set_*", "gpa {gpa:hex}"},
    {"kvm_mmu_zap_all_fast", "kvm-mmu-valid-gen {mmu_valid_gen:int} used_pages {used_pages:hex}"},
    {"kvm_mmu_sp*", .start = "gfn ", .hex = "gfn pfn spte access"},
    {"kvm_mmu_*", "sp gen {gen:int} gfn {gfn:hex} l{level:int} {role} root {root:int} {state}"},
    {"kvm_tdp_mmu_spte_changed", "as id {as_id:int} gfn {gfn:hex} level {level:int} "
                                 "old_spte {old_spte:hex} new_spte {new_spte:hex}"},
    {"check_mmio_spte",
     "spte {spte:hex} kvm_gen {kvm_gen:hex} spte-gen {spte_gen:hex} valid {valid:int}"},
    {"fast_page_fault", .start = "vcpu ", .hex = "gva new"},
    {"handle_mmio_page_fault", "addr:{addr:hex} gfn {gfn:hex} access {access:hex}"},
    {"mark_mmio_spte", "sptep:{sptep:word} gfn {gfn:hex} access {access:hex} gen {gen:hex}"},

    /* Hyper-V and Xen */
    {"hyperv_nested_flush_*", "address space {as:hex} ret {ret:int}"},
    {"hyperv_send_ipi_one", .start = "cpu ", .hex = "vector"},
    {"hyperv_*", .start = "ncpus ", .hex = "addr end vector"},
    {"xen_cpu_write_*", .start = "dt ", .hex = "desc entry"},
    {"xen_cpu_load_idt", "addr {addr:hex}"},
    {"xen_mc_entry", "op {op:int}{op_name} args [{args0:hex}, {args1:hex}, {args2:hex}, "
                     "{args3:hex}, {args4:hex}, {args5:hex}]"},
    {"xen_mmu_alloc_ptpage", "mm {mm:word}  pfn {pfn:hex}  level {level:int}  {pinned:word}"},
    {"xen_mmu_release_ptpage", "pfn {pfn:hex}  level {level:int}  {pinned:word}"},
    {"xen_mmu_flush_tlb_one_user", "addr {addr:hex}"},
    {"xen_mmu_flush_tlb_multi", .start = "ncpus ", .hex = "addr end"},
    {"xen_mmu_ptep_*", .start = "mm ", .hex = "addr pteval raw"},
    {"xen_mmu_set_p*", .start = "p", .hex = "pteval pmdval pudval p4dval raw"},
    {"xen_mmu_write_cr3", "{kernel:word} cr3 {cr3:hex}"},
};

static bool names_event(const char *pattern, tt_str word)
{
    size_t same = 0;
    while (same < word.len && pattern[same] && pattern[same] == word.ptr[same])
        same++;
    return pattern[same] == '*' || (!pattern[same] && same == word.len);
}

const tt_stock_event *tt_find_stock_event(tt_str word)
{
    for (size_t i = 0; i < sizeof stock_events / sizeof *stock_events; i++)
        if (names_event(stock_events[i].event, word))
            return &stock_events[i];
    return NULL;
}

bool tt_stock_event_applies(const tt_stock_event *stock, tt_str payload)
{
    tt_str rest = payload;
    const tt_str key = tt_str_take_while(&rest, tt_is_name_char);
    const char *printed = stock->layout ? stock->layout : stock->start;
    /* A raw payload starts with key=value, but with another key, or with a value in 0x. */
    if (key.len && tt_str_take(&rest, "=") &&
        (strncmp(printed, key.ptr, key.len + 1) != 0 || tt_str_starts(rest, "0x")))
        return false;
    return stock->layout || tt_str_starts(payload, stock->start);
}

bool tt_stock_column_is_hex(const tt_stock_event *stock, tt_str column)
{
    for (tt_str names = tt_str_of(stock->hex); names.len;)
        if (tt_str_equal(tt_str_take_until(&names, ' '), column))
            return true;
    return false;
}

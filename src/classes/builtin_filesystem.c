/* The ext4 and f2fs events that TRAPpy knows, with its column names. */
#include "classes/builtin.h"

const tt_builtin tt_filesystem_classes[] = {
    {.name = "ext4_da_write_begin",
     .scope = TT_SCOPE_ALL,
     .layouts = {"dev {dev:dev} ino {inode:int} pos {pos:int} len {len:int}",
                 "dev {dev:dev} ino {inode:int} pos {pos:int} len {len:int} flags {flags:int}"}},
    {.name = "ext4_da_write_end",
     .scope = TT_SCOPE_ALL,
     .layouts = {"dev {dev:dev} ino {inode:int} pos {pos:int} len {len:int} copied {copied:int}"}},
    {.name = "ext4_sync_file_enter",
     .scope = TT_SCOPE_ALL,
     .layouts = {"dev {dev:dev} ino {inode:int} parent {parent:int} datasync {datasync:int}"}},
    {.name = "ext4_sync_file_exit",
     .scope = TT_SCOPE_ALL,
     .layouts = {"dev {dev:dev} ino {inode:int} ret {ret:int}"}},

    {.name = "f2fs_write_begin",
     .scope = TT_SCOPE_ALL,
     .layouts = {"dev = ({dev:dev}), ino = {inode:int}, pos = {pos:int}, len = {len:int}",
                 "dev = ({dev:dev}), ino = {inode:int}, pos = {pos:int}, len = {len:int}, "
                 "flags = {flags:int}"}},
    {.name = "f2fs_write_end",
     .scope = TT_SCOPE_ALL,
     .layouts = {"dev = ({dev:dev}), ino = {inode:int}, pos = {pos:int}, len = {len:int}, "
                 "copied = {copied:int}"}},
    {.name = "f2fs_sync_file_enter",
     .scope = TT_SCOPE_ALL,
     .layouts =
         {
             "dev = ({dev:dev}), ino = {inode:int}, pino = {pino:int}, i_mode = {i_mode:hex}, "
             "i_size = {i_size:int}, i_nlink = {i_nlink:int}, i_blocks = {i_blocks:int}, "
             "i_advise = {i_advise:hex}",
             "dev={dev:dev} ino={inode:int} pino={pino:int} mode={i_mode:hex} size={i_size:int} "
             "nlink={i_nlink:int} blocks={i_blocks:int} advise={i_advise:hex}",
         }},
    {.name = "f2fs_sync_file_exit",
     .scope = TT_SCOPE_ALL,
     .layouts =
         {
             "dev = ({dev:dev}), ino = {inode:int}, checkpoint is {checkpoint}, "
             "datasync = {datasync:int}, ret = {ret:int}",
             "dev = ({dev:dev}), ino = {inode:int}, cp_reason: {cp_reason}, "
             "datasync = {datasync:int}, ret = {ret:int}",
             "dev={dev:dev} ino={inode:int} need_cp={checkpoint} datasync={datasync:int} "
             "ret={ret:int}",
         }},
    {0},
};

"""The text around a coroutine's body. LLVM splits it at each suspension, and keeps what lives on in a frame."""

import llvmlite.binding as llvm

_END_RESULT = "void" if llvm.llvm_version_info >= (22,) else "i1"

BEGIN = """%id = call token @llvm.coro.id(i32 16, ptr null, ptr null, ptr null)
%size = call i64 @llvm.coro.size.i64()
%unaligned = load i64, ptr %top
%rounded = add i64 %unaligned, 15
%start = and i64 %rounded, -16
%past = add i64 %start, %size
%even = add i64 %past, 7
%end = and i64 %even, -8
store i64 %end, ptr %top
%frame = getelementptr i8, ptr %arena, i64 %start
%handle = call ptr @llvm.coro.begin(token %id, ptr %frame)
%where = getelementptr i64, ptr %result, i64 1
store ptr %handle, ptr %where"""

SUSPEND = """{r} = call i8 @llvm.coro.suspend(token none, i1 false)
switch i8 {r}, label %suspended [i8 0, {0}]"""

RETURN = """store {0}, ptr %result
br label %ended"""

END = f"""ended:
%last = call i8 @llvm.coro.suspend(token none, i1 true)
br label %suspended
suspended:
call {_END_RESULT} @llvm.coro.end(ptr %handle, i1 false, token none)
ret ptr %handle"""

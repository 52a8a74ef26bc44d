# One target for each folder, with the folders that it may include. What includes Kokkos is compiled
# for each Kokkos, in app/worker/per_kokkos.
set(json nlohmann_json::nlohmann_json)

# gpukit/ runs in a worker or in a user's program. The driver uses its first four folders too.

gpukit_library(gpukit/core)

gpukit_library(gpukit/io USES core
  LINK ${json} $<BUILD_INTERFACE:RapidJSON::headers> $<BUILD_INTERFACE:BoostMath::headers> fmt::fmt
  FLAGS ${GPUKIT_UNTIMED_FLAGS})

gpukit_library(gpukit/protocol USES core io LINK fmt::fmt FLAGS ${GPUKIT_UNTIMED_FLAGS})

gpukit_library(gpukit/system USES protocol LINK Hwloc::hwloc fmt::fmt Threads::Threads
  FLAGS ${GPUKIT_IDLE_FLAGS})

# What runs while the clock does has a stable layout.
set(timed $<BUILD_INTERFACE:gpukit::stable_layout>)

gpukit_library(gpukit/simd USES core LINK hwy::hwy Hwloc::hwloc Threads::Threads ${timed})

gpukit_library(gpukit/array USES core simd LINK ${timed})
gpukit_sources(host_sources lib/gpukit/array/host)
target_sources(gpukit_array PRIVATE ${host_sources})

gpukit_library(gpukit/reference USES core protocol LINK Threads::Threads FLAGS ${GPUKIT_ARCH_FLAGS})

gpukit_library(gpukit/harness USES protocol reference simd system
  LINK fmt::fmt Threads::Threads ${timed})

gpukit_layer(gpukit/backend harness array)

# workloads/ is what is built in.

gpukit_library(workloads/ceilings USES harness array LINK ${timed})
gpukit_layer(workloads/ceilings/kokkos backend ceilings)
gpukit_layer(workloads/arrays backend)
gpukit_layer(workloads/faults arrays)
gpukit_library(workloads/probe USES harness LINK fmt::fmt FLAGS ${GPUKIT_IDLE_FLAGS})
add_library(gpukit_strings OBJECT EXCLUDE_FROM_ALL workloads/probe/link_first/strings.cpp)
target_compile_features(gpukit_strings PRIVATE cxx_std_20)
target_link_libraries(gpukit_strings PRIVATE gpukit::stable_layout)
target_compile_options(gpukit_strings PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fkeep-inline-functions>)
gpukit_layer(workloads/tables backend probe)
gpukit_layer(workloads/idioms backend probe)

# driver/ links no Kokkos, and is never installed.

gpukit_library(driver/documents USES protocol LINK fmt::fmt FLAGS ${GPUKIT_UNTIMED_FLAGS})
gpukit_embed(gpukit_documents embedded_schemas configs/schemas/*.json)

gpukit_library(driver/plan USES documents LINK fmt::fmt FLAGS ${GPUKIT_IDLE_FLAGS})
gpukit_embed(gpukit_plan embedded_suites configs/*.json)

gpukit_library(driver/tool FLAGS ${GPUKIT_UNTIMED_FLAGS})

gpukit_library(driver/launch USES documents system tool LINK LibElf::elf fmt::fmt
  FLAGS ${GPUKIT_IDLE_FLAGS})

gpukit_library(driver/stats USES documents LINK BoostMath::headers)

gpukit_library(driver/judge USES stats tool LINK fmt::fmt Threads::Threads
  FLAGS ${GPUKIT_UNTIMED_FLAGS})

gpukit_library(driver/report USES judge LINK fmt::fmt FLAGS ${GPUKIT_IDLE_FLAGS})
gpukit_embed(gpukit_report html_assets lib/driver/report/html/*)

gpukit_library(driver/run USES judge launch plan LINK BoostMath::headers fmt::fmt
  FLAGS ${GPUKIT_IDLE_FLAGS})

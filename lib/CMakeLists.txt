# One target for each folder, with the folders that it may include. lib/backend and lib/workloads
# are compiled for each Kokkos, in app/worker/per_kokkos.
set(json nlohmann_json::nlohmann_json)

gpukit_library(core)

gpukit_library(io USES core LINK ${json} $<BUILD_INTERFACE:BoostMath::headers> fmt::fmt
  FLAGS ${GPUKIT_UNTIMED_FLAGS})

gpukit_library(protocol USES core io LINK fmt::fmt FLAGS ${GPUKIT_UNTIMED_FLAGS})

gpukit_library(system USES protocol LINK Hwloc::hwloc fmt::fmt FLAGS ${GPUKIT_IDLE_FLAGS})

# The worker's side. What runs while the clock does has a stable layout.
set(timed $<BUILD_INTERFACE:gpukit::stable_layout>)

gpukit_library(simd USES core LINK hwy::hwy ${timed})

gpukit_library(array USES core simd LINK ${timed})
gpukit_sources(host_sources lib/array/host)
target_sources(gpukit_array PRIVATE ${host_sources})
target_link_libraries(gpukit_array INTERFACE Random123::headers)

gpukit_library(reference USES core protocol LINK Threads::Threads FLAGS ${GPUKIT_ARCH_FLAGS})

gpukit_library(harness USES protocol reference simd system LINK fmt::fmt Threads::Threads ${timed})

gpukit_library(ceilings USES harness array LINK ${timed})

# The driver's side.

gpukit_library(documents USES protocol LINK fmt::fmt FLAGS ${GPUKIT_UNTIMED_FLAGS})
gpukit_embed(gpukit_documents embedded_schemas configs/schemas/*.json)

gpukit_library(plan USES documents LINK fmt::fmt FLAGS ${GPUKIT_IDLE_FLAGS})
gpukit_embed(gpukit_plan embedded_suites configs/*.json)

gpukit_library(launch USES documents system LINK fmt::fmt FLAGS ${GPUKIT_IDLE_FLAGS})

gpukit_library(analysis USES documents LINK BoostMath::headers fmt::fmt Threads::Threads
  FLAGS ${GPUKIT_UNTIMED_FLAGS})

gpukit_library(report USES analysis LINK fmt::fmt FLAGS ${GPUKIT_IDLE_FLAGS})
gpukit_embed(gpukit_report html_assets lib/report/html/*)

gpukit_library(run USES analysis launch plan LINK fmt::fmt FLAGS ${GPUKIT_IDLE_FLAGS})

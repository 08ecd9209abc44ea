import pytest

from kpsmigrate.kinds.loading import load_rules
from tests.harness import assert_marked

RULES = load_rules(["torch"])[0].path.read_text()


@pytest.mark.parametrize(
    "tensor",
    [
        "x.select(0, 1).contiguous()",
        "torch::zeros_like(x)",
        "std::get<1>(x.sort(0, true))",
        "(2 * x + 1)",
        "(x > 0)",
        "x[0][1]",
        "list[0]",
        "maybe.value()",
        "maybe->contiguous()",
        "ctx->get_saved_variables()[0]",
    ],
)
def test_a_tensor_is_known_with_no_headers(tensor):
    assert_marked(
        RULES,
        f"""
        #include <optional>
        using namespace torch::autograd;
        void F(torch::Tensor x, at::TensorList list, AutogradContext* ctx) {{
          «c10→std»::optional<at::Tensor> maybe;
          auto y = {tensor};
          y.«data→data_ptr»<float>();
        }}
        """,
    )


def test_other_classes_keep_their_members_and_unknown_ones_are_findings():
    assert_marked(
        RULES,
        """
        struct Buffer { template <class T> T* data(); at::ScalarType type(); };
        void F(at::Tensor x, Buffer buffer) {
          AT_DISPATCH_ALL_TYPES(buffer.type(), "f", [&] { buffer.data<scalar_t>(); });
          bool is_on_gpu = x.device().type() == at::kCUDA;
          Load().data<float>(); ⚠pattern-unknown-type
          Print(x.type()); ⚠pattern-reported
        }
        """,
    )


def test_a_macro_follows_the_types_of_its_arguments():
    assert_marked(
        RULES,
        """
        #ifndef TORCH_CHECK
        #define TORCH_CHECK AT_CHECK
        #endif
        #define ON_GPU(x) «AT_CHECK→TORCH_CHECK»(x.«type().→»is_cuda(), #x)
        #define USABLE(x) ON_GPU(x)
        void F(at::Tensor x) { USABLE(x); }
        """,
    )


def test_the_state_of_thc_goes_with_its_last_use():
    assert_marked(
        RULES,
        """
        #include <ATen/cuda/CUDAContext.h>
        «#include <THC/THC.h>
        →»
        void F() {
        «  THCState* state = at::globalContext().lazyInitCUDA();
        →»  K<<<1, 1, 0, «THCState_getCurrentStream(state)→at::cuda::getCurrentCUDAStream()»>>>();
        }
        """,
    )


def test_a_copy_of_a_thc_helper_keeps_its_name():
    assert_marked(
        RULES,
        "template <class T> T THCCeilDiv(T a, T b) { return (a + b - 1) / b; }\nint n = THCCeilDiv(9, 4);\n",
    )


def test_comparisons_change_only_where_they_are_torchs():
    files = {
        "torch.cc": "#include <torch/extension.h>\nvoid F(int n) { «CHECK_EQ→TORCH_CHECK_EQ»(n, 1) << n; }\n",
        "glog.cc": "#include <glog/logging.h>\nvoid G(int n) { CHECK_EQ(n, 1); } ⚠not-yet-declared\n",
        "own.cc": "#include <ATen/ATen.h>\n#define CHECK_EQ(a, b) a == b\nint h = CHECK_EQ(1, 1);\n",
    }
    assert_marked(RULES, files)
